"""The one gate to shareable/. The page and its charts are made from what `release` returns, and never see the run."""

from graphpheno.report.disclosure.releasing import Released, ReportSettings, release

__all__ = ["Released", "ReportSettings", "release"]
