"""Scorers, one a file, and the metrics that they share."""
