"""Arrays to and from NumPy, CuPy, PyTorch and other speakers of DLPack.

The compiled module calls `lender_for`, `lend_doubles` and `adopter_for`. No library but NumPy is
imported here: whoever passes its array has done that.
"""

import os
import sys
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from ._core import Exported, GpuStream

HOST = -1
_VERSION = (1, 0)
_CUDA_DEVICES = (2, 13)  # DLPack's kDLCUDA and kDLCUDAManaged
_LEGACY_STREAM = 1  # DLPack's name for CUDA's stream 0
_UNORDERED = -1


@cache
def _library_of(kind: type) -> str:
    packages = {base.__module__.partition(".")[0] for base in kind.__mro__}
    return next((name for name in ("numpy", "torch", "cupy") if name in packages), "")


def _torch_stream(gpu: int) -> int:
    torch = sys.modules["torch"]
    # The public call builds a Stream object, which costs more than the rest of a small run.
    raw = getattr(torch._C, "_cuda_getCurrentRawStream", None)
    return (raw(gpu) if raw else torch.cuda.current_stream(gpu).cuda_stream) or _LEGACY_STREAM


def gpu_of(array: Any) -> int:
    """The GPU that holds the array, or HOST."""
    library = _library_of(type(array))  # type: ignore[arg-type]
    if library == "torch":
        return int(array.get_device())
    if library == "cupy":
        return int(array.data.device_id)
    if library == "numpy" or not hasattr(array, "__dlpack_device__"):
        return HOST
    device, index = array.__dlpack_device__()
    return int(index) if device in _CUDA_DEVICES else HOST


def plain(array: Any) -> Any:
    """As an ndarray, with NaN for the values that a masked array hides."""
    if np.ma.is_masked(array):
        return array.astype(np.result_type(array.dtype, np.float32)).filled(np.nan)
    return np.asarray(array)


def as_mask(mask: Any) -> Any:
    """Checks a mask of the pixels to use. NaN, and those that a masked array hides, are not."""
    shape: tuple[int, ...] = getattr(mask, "shape", ())
    if shape[2:] in ((2,), (4,)):
        raise ValueError("the mask has an alpha channel: pass one plane, such as read_mask() gives")
    if mask is not None and np.ma.isMaskedArray(mask):
        mask = mask.filled(0)
    return (mask == mask) & (mask != 0) if "float" in str(getattr(mask, "dtype", "")) else mask


def _lend_numpy(array: Any, stream: GpuStream | None = None) -> object:
    if array.dtype.kind not in "biuf":
        raise TypeError(f"an array must hold real numbers, not {array.dtype}")
    if array.dtype.kind == "f" and array.dtype.itemsize not in (4, 8):
        array = array.astype(np.float32 if array.dtype.itemsize < 4 else np.float64)
    if array.flags.aligned:
        try:
            return array.__dlpack__(max_version=_VERSION)
        except BufferError:
            pass
    # DLPack cannot describe it: FITS readers, for one, give big-endian arrays.
    return array.astype(array.dtype.newbyteorder("=")).__dlpack__(max_version=_VERSION)


def _lend_torch(array: Any, stream: GpuStream | None) -> object:
    # Tensor.__dlpack__ does the same, several times slower.
    array = array.resolve_neg()
    if stream is not None and array.get_device() == (gpu := stream.gpu):
        stream.follow(_torch_stream(gpu))
    return sys.modules["torch"].utils.dlpack.to_dlpack(array)


def _lend_cupy(array: Any, stream: GpuStream | None) -> object:
    # To order the streams itself, CuPy would make an event and a stream object for each array.
    if stream is not None and array.data.device_id == (gpu := stream.gpu):
        stream.follow(sys.modules["cupy"].cuda.get_current_stream(gpu).ptr or _LEGACY_STREAM)
    return array.__dlpack__(stream=_UNORDERED)


def _lend_other(array: Any, stream: GpuStream | None) -> object:
    if isinstance(array, str | os.PathLike):
        raise TypeError(f"{array!r} is not an array: read_image() and read_exposure() read files")
    if hasattr(array, "image"):
        raise TypeError(f"a {type(array).__name__} is not an array: pass its .image")
    if isinstance(array, np.ndarray) or not hasattr(array, "__dlpack__"):
        return _lend_numpy(plain(array))
    order = {"stream": stream.handle} if stream and stream.gpu == gpu_of(array) else {}
    try:
        return array.__dlpack__(max_version=_VERSION, **order)
    except TypeError:  # Before DLPack 1.0
        return array.__dlpack__(**order)


@cache
def lender_for(kind: type) -> Callable[[Any, GpuStream | None], object]:
    """What gives a DLPack capsule of such an array, which later work on a stream may read."""
    if kind is np.ndarray:
        return _lend_numpy
    return {"torch": _lend_torch, "cupy": _lend_cupy}.get(_library_of(kind), _lend_other)


def lend_doubles(values: Any) -> object:
    """A DLPack capsule of packed doubles on the host."""
    return _lend_numpy(np.ascontiguousarray(plain(values), np.float64))


def _adopt_torch(result: Exported) -> Any:
    stream = None if result.gpu == HOST else _torch_stream(result.gpu)
    return sys.modules["torch"].from_dlpack(result.capsule(stream, None))


def _adopt_cupy(result: Exported) -> Any:
    cupy = sys.modules["cupy"]
    stream = cupy.cuda.get_current_stream(result.gpu)
    return cupy.from_dlpack(result.capsule(stream.ptr or _LEGACY_STREAM, stream))


_ADOPTERS = {"numpy": None, "torch": _adopt_torch, "cupy": _adopt_cupy}


def adopter_for(array: Any) -> Callable[[Exported], Any] | None:
    """What makes a result the same kind of array. None stands for NumPy."""
    library = _library_of(type(array))  # type: ignore[arg-type]
    if library:
        return _ADOPTERS[library]
    namespace = getattr(array, "__array_namespace__", None)
    return namespace().from_dlpack if namespace else None
