"""Spatially varying convolution, and image subtraction."""

from __future__ import annotations

import copy
import dataclasses
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from ._context import Device, Pipeline, Progress, quick_context
from .options import ConvolveOptions, SubtractOptions
from .records import Array, Convolved, KernelModel, MaskedImage, Subtraction

if TYPE_CHECKING:
    from .options import ConvolveKeywords, SubtractKeywords


def _image_of(frame: MaskedImage | Array) -> Array:
    return frame.image if isinstance(frame, MaskedImage) else frame


def _with_narrow_mask(frame: MaskedImage | Array) -> MaskedImage | Array:
    if not isinstance(frame, MaskedImage):
        return frame
    # NumPy's usual integers are wider than any mask.
    if isinstance(frame.mask, np.ndarray) and frame.mask.dtype in (np.int64, np.uint64):
        narrow = frame.mask.astype(np.uint32)
        if np.array_equal(narrow, frame.mask):
            return dataclasses.replace(frame, mask=narrow)
    return frame


@ConvolveOptions.documents
class Convolver(Pipeline[ConvolveOptions]):
    """Convolution by a kernel model, or by a host array of taps, which is not flipped."""

    _native_class = "Convolver"

    def __init__(
        self,
        kernel: KernelModel | Array,
        options: ConvolveOptions | None = None,
        *,
        device: Device = None,
        threads: int = 0,
        **keywords: Unpack[ConvolveKeywords],
    ) -> None:
        model = kernel if isinstance(kernel, KernelModel) else KernelModel.fixed(kernel)
        self._kernel = copy.deepcopy(model)  # It plans later, and again for each device.
        super().__init__(ConvolveOptions, options, keywords, device, threads)

    def _plan_arguments(self) -> tuple[Any, ...]:
        return (self._kernel,)

    def run(self, frame: MaskedImage | Array, *, progress: Progress = None) -> Convolved:
        """Convolves an image, with its variance and mask if it has them."""
        plan = self._plan_for(_image_of(frame))
        result: Convolved = plan.run(_with_narrow_mask(frame), progress)
        return result


@SubtractOptions.documents
class Subtractor(Pipeline[SubtractOptions]):
    """Alard-Lupton subtraction of frames on one pixel grid, planned once for many pairs."""

    _native_class = "Subtractor"

    def __init__(
        self,
        options: SubtractOptions | None = None,
        *,
        device: Device = None,
        threads: int = 0,
        **keywords: Unpack[SubtractKeywords],
    ) -> None:
        super().__init__(SubtractOptions, options, keywords, device, threads)

    def run(
        self,
        science: MaskedImage | Array,
        template: MaskedImage | Array,
        *,
        keep_matched: bool = False,
        stamps: Iterable[tuple[float, float]] = (),
        progress: Progress = None,
    ) -> Subtraction:
        """Science minus the matched template. The frames are aligned by their origins.

        `keep_matched` also gives the convolved frame. `stamps` are (x, y) centres in the parent
        frame, to use instead of searching.
        """
        science, template = _with_narrow_mask(science), _with_narrow_mask(template)
        centres = [(float(x), float(y)) for x, y in stamps]
        plan = self._plan_for(_image_of(science))
        result: Subtraction = plan.run(science, template, bool(keep_matched), centres, progress)
        return result


@ConvolveOptions.documents
def convolve(
    frame: MaskedImage | Array,
    kernel: KernelModel | Array,
    options: ConvolveOptions | None = None,
    *,
    progress: Progress = None,
    device: Device = None,
    threads: int = 0,
    **keywords: Unpack[ConvolveKeywords],
) -> Convolved:
    """Convolves one frame. See `Convolver`."""
    context = quick_context(device, threads, _image_of(frame))
    return Convolver(kernel, options, device=context, **keywords).run(frame, progress=progress)


@SubtractOptions.documents
def subtract(
    science: MaskedImage | Array,
    template: MaskedImage | Array,
    options: SubtractOptions | None = None,
    *,
    keep_matched: bool = False,
    stamps: Iterable[tuple[float, float]] = (),
    progress: Progress = None,
    device: Device = None,
    threads: int = 0,
    **keywords: Unpack[SubtractKeywords],
) -> Subtraction:
    """Subtracts one pair. See `Subtractor.run`."""
    context = quick_context(device, threads, _image_of(science))
    return Subtractor(options, device=context, **keywords).run(
        science,
        template,
        keep_matched=keep_matched,
        stamps=stamps,
        progress=progress,
    )
