"""Drawing with a QPainter: the same code for the screen and for exported figures."""
