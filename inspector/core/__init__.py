"""Samples, settings, results, layers and the cache that every score is computed through."""
