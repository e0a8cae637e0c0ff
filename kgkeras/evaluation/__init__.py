"""Scoring, ranking and searching with trained weights."""
