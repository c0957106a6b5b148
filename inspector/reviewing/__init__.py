"""The review file, and the corrected labels that come of it."""
