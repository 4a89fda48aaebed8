"""Digital image correlation, strain and patch tracking."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Unpack

from . import _core
from ._arrays import as_mask
from ._context import Device, Pipeline, Progress, SeriesPipeline, quick_context
from .options import DicOptions, StrainOptions, TrackOptions
from .records import (
    Annulus,
    Array,
    DicField,
    Doubles,
    Extension,
    Polygon,
    Rectangle,
    StrainField,
    TrackedFrame,
)

if TYPE_CHECKING:
    from .options import DicKeywords, StrainKeywords, TrackKeywords


Domain = Rectangle | Annulus | Polygon


def _points_of(field: DicField) -> Array:
    if not isinstance(field, DicField):
        raise TypeError(f"field must be a DicField, not {type(field).__name__}")
    return field.points


@DicOptions.documents
class Correlator(SeriesPipeline[DicOptions]):
    """The displacement of a speckled surface through a series of frames."""

    _native_class = "Correlator"

    def __init__(
        self,
        options: DicOptions | None = None,
        *,
        device: Device = None,
        threads: int = 0,
        **keywords: Unpack[DicKeywords],
    ) -> None:
        super().__init__(DicOptions, options, keywords, device, threads)

    def start(self, reference: Array, *, mask: Array = None, points: Array = None) -> None:
        """Begins a series. `mask` is 0 off the specimen; n x 2 `points` replace the grid."""
        self._start(reference, as_mask(mask), points)

    def run(self, frame: Array, *, progress: Progress = None) -> DicField:
        """The motion from the reference to the next frame."""
        result: DicField = self._started().run(frame, progress)
        return result

    def skip(self, frame: Array) -> None:
        """Follows the motion through the next frame, without solving its points."""
        self._started().skip(frame)


@StrainOptions.documents
class StrainCalculator(Pipeline[StrainOptions]):
    """Strain from displacement fields."""

    _native_class = "StrainCalculator"

    def __init__(
        self,
        options: StrainOptions | None = None,
        *,
        device: Device = None,
        threads: int = 0,
        **keywords: Unpack[StrainKeywords],
    ) -> None:
        super().__init__(StrainOptions, options, keywords, device, threads)

    def run(self, field: DicField) -> StrainField:
        """The strain at each of the field's points."""
        result: StrainField = self._plan_for(_points_of(field)).run(field)
        return result


@TrackOptions.documents
class Tracker(SeriesPipeline[TrackOptions]):
    """One motion for each sector of a few domains, through a series of frames."""

    _native_class = "Tracker"

    def __init__(
        self,
        options: TrackOptions | None = None,
        *,
        device: Device = None,
        threads: int = 0,
        **keywords: Unpack[TrackKeywords],
    ) -> None:
        super().__init__(TrackOptions, options, keywords, device, threads)

    def start(self, reference: Array, domains: Domain | Iterable[Domain]) -> None:
        """Begins a series."""
        self._start(reference, list(domains) if isinstance(domains, Iterable) else [domains])

    def run(self, frame: Array) -> TrackedFrame:
        """Each sector's motion to the next frame."""
        result: TrackedFrame = self._started().run(frame)
        return result

    def points(self, sector: int) -> tuple[Doubles, Doubles]:
        """A sector's pixels, n x 2, before and after the motion of the last frame."""
        result: tuple[Doubles, Doubles] = self._started().points(sector)
        return result


@DicOptions.documents
def dic(
    image: Array,
    frame: Array,
    options: DicOptions | None = None,
    *,
    mask: Array = None,
    points: Array = None,
    progress: Progress = None,
    device: Device = None,
    threads: int = 0,
    **keywords: Unpack[DicKeywords],
) -> DicField:
    """The displacement from a reference image to one frame. See `Correlator.start`."""
    correlator = Correlator(options, device=quick_context(device, threads, image), **keywords)
    correlator.start(image, mask=mask, points=points)
    return correlator.run(frame, progress=progress)


@StrainOptions.documents
def strain(
    field: DicField,
    options: StrainOptions | None = None,
    *,
    device: Device = None,
    threads: int = 0,
    **keywords: Unpack[StrainKeywords],
) -> StrainField:
    """The strain of one displacement field."""
    context = quick_context(device, threads, _points_of(field))
    return StrainCalculator(options, device=context, **keywords).run(field)


def _four_numbers(values: Sequence[float], name: str) -> list[float]:
    if len(values) != 4:
        raise ValueError(f"{name} must be x0, y0, x1 and y1, not {values!r}")
    return [float(value) for value in values]


def extension(field: DicField, ends: Sequence[float]) -> Extension:
    """A virtual extensometer between (x0, y0) and (x1, y1) of the reference.

    It reads NaN unless each end has a valid point within 1.5 spacings.
    """
    context = quick_context(None, 0, _points_of(field))
    return _core.extension(context._native, field, _four_numbers(ends, "ends"))


def mean_strain(strains: StrainField, corners: Sequence[float]) -> Array:
    """A virtual gauge from (x0, y0) to (x1, y1): a NumPy row like those of `strains.points`.

    It holds the mean of the valid points within, or NaN if there is none.
    """
    if not isinstance(strains, StrainField):
        raise TypeError(f"strains must be a StrainField, not {type(strains).__name__}")
    context = quick_context(None, 0, strains.points)
    return _core.mean_strain(context._native, strains.points, _four_numbers(corners, "corners"))


@TrackOptions.documents
def track(
    image: Array,
    frames: Iterable[Array],
    domains: Domain | Iterable[Domain],
    options: TrackOptions | None = None,
    *,
    device: Device = None,
    threads: int = 0,
    **keywords: Unpack[TrackKeywords],
) -> list[TrackedFrame]:
    """The motion of each sector from a reference image through the frames."""
    tracker = Tracker(options, device=quick_context(device, threads, image), **keywords)
    tracker.start(image, domains)
    results = []
    for frame in frames:
        results.append(tracker.run(frame))
        if results[-1].stopped:
            break
    return results
