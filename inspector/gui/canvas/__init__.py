"""The pictures in the middle of the window, and the tools that work on them."""
