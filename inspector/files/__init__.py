"""Reading, pairing and writing files."""
