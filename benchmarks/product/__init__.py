"""What users call, timed on inputs of every size and shape."""
