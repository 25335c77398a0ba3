"""Results as files and as text."""

from graphpheno.report.summary import summary
from graphpheno.report.tables import write_results

__all__ = ["summary", "write_results"]
