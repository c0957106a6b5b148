"""Painting with Qt but with no window: the same code for the screen and for figures."""
