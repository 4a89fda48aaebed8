"""Hogbom and multi-scale CLEAN."""

from __future__ import annotations

import copy
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Unpack

from ._context import Device, Pipeline, Progress, quick_context
from .options import CleanOptions
from .records import Array, Beam, Cleaned, CleanInput

if TYPE_CHECKING:
    from .options import CleanKeywords


@CleanOptions.documents
class Cleaner(Pipeline[CleanOptions]):
    """CLEAN, which keeps its transforms and scale kernels while the sizes stay the same."""

    _native_class = "Cleaner"

    def __init__(
        self,
        options: CleanOptions | None = None,
        *,
        device: Device = None,
        threads: int = 0,
        **keywords: Unpack[CleanKeywords],
    ) -> None:
        super().__init__(CleanOptions, options, keywords, device, threads)

    def run(
        self,
        dirty: Array,
        psf: Array,
        *,
        mask: Array = None,
        model: Array = None,
        noise: Array = None,
        beam: Beam | None = None,
        progress: Progress = None,
    ) -> Cleaned:
        """Deconvolves one plane. The PSF may have any size, and is centred on its peak.

        Components may lie where `mask` is not zero. `model` is one to start from, `noise` weights
        the search, and `beam` restores in place of the one fitted to the PSF.
        """
        plane = CleanInput(dirty, psf, mask, model, noise, beam)
        result: Cleaned = self._plan_for(dirty).run(plane, progress)
        return result

    def run_joined(
        self, channels: Iterable[CleanInput], *, progress: Progress = None
    ) -> list[Cleaned]:
        """Deconvolves channels that share their components, each with its own PSF."""
        planes = list(channels)
        plan = self._plan_for(planes[0].dirty if planes else None)
        results: list[Cleaned] = plan.run_joined(planes, progress)
        return results


@CleanOptions.documents
class MinorCycle(Pipeline[CleanOptions]):
    """An imager's minor cycle, for one PSF and images of one (rows, columns) size.

    `kernels` replace the method's scales: host arrays, each odd by odd and equal to its mirror
    images.
    """

    _native_class = "MinorCycle"

    def __init__(
        self,
        psf: Array,
        size: tuple[int, int],
        options: CleanOptions | None = None,
        *,
        kernels: Iterable[Array] = (),
        device: Device = None,
        threads: int = 0,
        **keywords: Unpack[CleanKeywords],
    ) -> None:
        self._psf = copy.deepcopy(psf)  # It plans later, and again for each device.
        self._kernels = [copy.deepcopy(kernel) for kernel in kernels]
        self._rows, self._columns = size
        super().__init__(CleanOptions, options, keywords, device, threads)

    def _plan_arguments(self) -> tuple[Any, ...]:
        return self._psf, self._columns, self._rows, self._kernels

    def run(
        self, residual: Array, *, model: Array = None, mask: Array = None, progress: Progress = None
    ) -> Cleaned:
        """Adds components to the running `model`, from the `residual` that it leaves."""
        result: Cleaned = self._plan_for(residual).run(residual, model, mask, progress)
        return result


@CleanOptions.documents
def clean(
    dirty: Array,
    psf: Array,
    options: CleanOptions | None = None,
    *,
    mask: Array = None,
    model: Array = None,
    noise: Array = None,
    beam: Beam | None = None,
    progress: Progress = None,
    device: Device = None,
    threads: int = 0,
    **keywords: Unpack[CleanKeywords],
) -> Cleaned:
    """Deconvolves one plane. See `Cleaner.run`."""
    cleaner = Cleaner(options, device=quick_context(device, threads, dirty), **keywords)
    return cleaner.run(
        dirty, psf, mask=mask, model=model, noise=noise, beam=beam, progress=progress
    )
