"""From columns of text to flags, numbers, dates and categories."""
