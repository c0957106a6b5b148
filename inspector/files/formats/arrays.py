"""NumPy files and arrays into planes."""

import math
import zipfile
from pathlib import Path
from typing import IO

import numpy as np

from inspector.core.errors import InputError
from inspector.files.formats.raster import check_size
from inspector.files.formats.text import file_errors
from inspector.geometry import Array


def volume_error(name: str, shape: tuple[int, ...], other_way: str = "") -> InputError:
    return InputError(
        f"{name} is a volume or a batch of shape {shape}; {other_way}save its slices as files: "
        "[numpy.save(f'{i}.npy', s) for i, s in enumerate(volume)]"
    )


def load_array(path: Path) -> Array:
    """The array of an .npy file, or the only one of an .npz."""
    with file_errors(path), path.open("rb") as file:
        try:
            if file.read(2) != b"PK":
                return _read_npy(path, file)
            with zipfile.ZipFile(file) as archive:
                names = archive.namelist()
                if len(names) != 1:
                    held = ", ".join(name.removesuffix(".npy") for name in names) or "none"
                    raise InputError(
                        f"{path} must hold one array, but holds {held}; use: "
                        "numpy.save('out.npy', numpy.load(path)['NAME'])"
                    )
                with archive.open(names[0]) as member:
                    return _read_npy(path, member)
        except (InputError, MemoryError):
            raise
        except Exception:  # A damaged archive or header can raise nearly anything.
            raise InputError(f"{path} is damaged, cut short, or not a NumPy array.") from None


def _read_npy(path: Path, file: IO[bytes]) -> Array:
    """Checks the header before anything is allocated."""
    npy = np.lib.format
    file.seek(0)
    is_first_version = npy.read_magic(file) == (1, 0)
    read_header = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
    shape, _, dtype = read_header(file)
    _check_array(path, shape, dtype)
    file.seek(0)
    return npy.read_array(file, allow_pickle=False)


def _check_array(name: object, shape: tuple[int, ...], dtype: np.dtype) -> None:
    if dtype.kind not in "biuf" or len(shape) < 2 or min(shape) < 1:
        raise InputError(f"{name} is not a picture of numbers, but {dtype} of shape {shape}.")
    *channels, short, long = sorted(shape)
    check_size(name, short, long, math.prod(channels))


def planes_of(name: str, array: Array, size: tuple[int, int] | None) -> Array:
    """As (channels, height, width). The channel axis is the one that `size` leaves over."""
    _check_array(name, array.shape, array.dtype)
    # nnU-Net's class scores are (classes, 1, height, width).
    while array.ndim > 3 and (spare := [i for i in (0, -1, 1) if array.shape[i] == 1]):
        array = array.squeeze(spare[0])
    if array.ndim > 3:
        raise volume_error(name, array.shape)
    array = array.astype(array.dtype.newbyteorder("="), copy=False)
    if array.ndim == 2:
        return array[None]
    is_first, is_last = array.shape[1:] == size, array.shape[:2] == size
    if is_first and is_last and len(array) > 1:
        raise InputError(
            f"{name} has shape {array.shape}, so any axis could hold the classes; save its argmax."
        )
    if not is_first and not is_last:
        is_last = 1 < array.shape[0] >= array.shape[2]
    return np.moveaxis(array, 2, 0) if is_last else array
