"""Pure functions and kernels on masks and graphs. Points are (x, y); pixels are (row, column)."""

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
