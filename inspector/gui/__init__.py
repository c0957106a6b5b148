"""The window and all drawing: the only package that imports Qt."""
