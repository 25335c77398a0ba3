"""Predicting outcomes, and judging the predictions. Arrays in, arrays out."""
