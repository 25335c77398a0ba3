"""Results as a page, as files and as text."""

from graphpheno.report.files import write_results
from graphpheno.report.report import Report
from graphpheno.report.summary import summary

__all__ = ["Report", "summary", "write_results"]
