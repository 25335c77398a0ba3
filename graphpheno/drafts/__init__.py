"""Files that take the place of earlier ones together or not at all, and leave no copy behind."""

from graphpheno.drafts.drafting import Drafts, drafting

__all__ = ["Drafts", "drafting"]
