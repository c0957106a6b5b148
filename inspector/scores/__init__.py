"""One module for each score, listed in `registry`; `steps` has the work that they share."""
