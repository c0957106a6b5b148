"""The cached steps that several scores share."""
