"""Checking an encoding against the truth, by trying its plain alternatives on a few samples."""
