"""One reader for each file format. None of them decides what values mean."""
