"""Methods that work on the rows themselves."""
