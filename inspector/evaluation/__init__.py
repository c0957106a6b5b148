"""Scoring whole data sets: batches, summaries, comparisons of models, and sweeps."""
