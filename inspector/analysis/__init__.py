"""Work on whole samples and data sets: summaries, curves, failures and label checks."""
