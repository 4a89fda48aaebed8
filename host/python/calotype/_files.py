"""Reading the pipelines' inputs. Arrays are NumPy's."""

import os
import warnings
from typing import Any, TypeAlias

from numpy.typing import NDArray

from . import _core
from .records import KernelModel, MaskedImage, SfmModel

Path: TypeAlias = str | os.PathLike[str]


def _encoded(path: Path) -> bytes:
    name = os.fsencode(path)
    os.stat(name)  # For Python's own FileNotFoundError and its kin.
    return name


def read_image(path: Path, plane: int = 0) -> NDArray[Any]:
    """A PNG, JPEG, TIFF, BMP, PGM, PPM or NumPy file, or one `plane` of a FITS or TIFF stack."""
    image: NDArray[Any] = _core.read_image(_encoded(path), plane)
    return image


def read_mask(path: Path) -> NDArray[Any]:
    """An image as the program takes a mask: 0 where it is black or transparent, else 1."""
    mask: NDArray[Any] = _core.read_mask(_encoded(path))
    return mask


def read_exposure(
    path: Path,
    hdu: int | str = "",
    *,
    gain: float | None = None,
    read_noise: float | None = None,
    saturation: float | None = None,
) -> MaskedImage:
    """A FITS frame with its mask and variance. Without a variance it gets a model of one.

    `gain` (electrons per count), `read_noise` (electrons) and `saturation` override the header's.
    """
    frame, messages = _core.read_exposure(_encoded(path), str(hdu), gain, read_noise, saturation)
    for message in messages:
        warnings.warn(message, stacklevel=2)
    return frame


def read_kernel_model(path: Path) -> KernelModel:
    """A FITS file with BASIS and COEFF, such as `calotype subtract` writes, or a plain image."""
    return _core.read_kernel_model(_encoded(path))


def read_model(path: Path, images: Path = "") -> SfmModel:
    """A COLMAP, VisualSfM, Bundler or OpenMVG model. NVM and Bundler need the `images` folder."""
    return _core.read_model(_encoded(path), os.fsencode(images))
