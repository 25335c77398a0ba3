"""The numerics of risk targeting: six models, and how much a budget captures, overall and in groups."""
