"""The report's page, from released tables."""

from graphpheno.report.page.rendering import page, private_page

__all__ = ["page", "private_page"]
