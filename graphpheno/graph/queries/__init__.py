"""Analysts' Cypher: the library of named queries, their arguments, and answers as DataFrames."""
