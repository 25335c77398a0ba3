"""How the methods do where the truth is known. docs/checks.md has the figures."""
