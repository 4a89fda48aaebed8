"""2D segments, and 3D lines from posed photographs."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Unpack

from ._context import Device, Pipeline, Progress, quick_context
from .options import LineOptions, SegmentOptions
from .records import Array, Camera, Lines, Segments, SfmModel

if TYPE_CHECKING:
    from .options import LineKeywords, SegmentKeywords


@SegmentOptions.documents
class SegmentDetector(Pipeline[SegmentOptions]):
    """The straight edges of photographs."""

    _native_class = "SegmentDetector"

    def __init__(
        self,
        options: SegmentOptions | None = None,
        *,
        device: Device = None,
        threads: int = 0,
        **keywords: Unpack[SegmentKeywords],
    ) -> None:
        super().__init__(SegmentOptions, options, keywords, device, threads)

    def run(self, image: Array, camera: Camera | None = None) -> Segments:
        """With a `camera`, edges that its lens bends are followed."""
        result: Segments = self._plan_for(image).run(image, camera)
        return result

    def run_all(
        self,
        images: Iterable[Array | str | os.PathLike[str]],
        cameras: Sequence[Camera | None] | None = None,
        *,
        progress: Progress = None,
    ) -> list[Segments]:
        """The same for many arrays or image files, spread over the threads."""
        sources = [
            os.fsencode(one) if isinstance(one, str | os.PathLike) else one for one in images
        ]
        lenses = [None] * len(sources) if cameras is None else list(cameras)
        if len(lenses) != len(sources):
            raise ValueError(f"there are {len(sources)} images, but {len(lenses)} cameras")
        plan = self._plan_for(sources[0] if sources else None)
        results: list[Segments] = plan.run_all(sources, lenses, progress)
        return results


@LineOptions.documents
class LineReconstructor(Pipeline[LineOptions]):
    """3D lines from the 2D segments of posed photographs."""

    _native_class = "LineReconstructor"

    def __init__(
        self,
        options: LineOptions | None = None,
        *,
        device: Device = None,
        threads: int = 0,
        **keywords: Unpack[LineKeywords],
    ) -> None:
        super().__init__(LineOptions, options, keywords, device, threads)

    def run(
        self, model: SfmModel, segments: Iterable[Segments | Array], *, progress: Progress = None
    ) -> Lines:
        """`segments` has an entry for each of the model's images; an n x 4 host array will do."""
        lists = [one if isinstance(one, Segments) else Segments(one) for one in segments]
        result: Lines = self._plan_for(None).run(model, lists, progress)
        return result


@SegmentOptions.documents
def segments(
    image: Array,
    options: SegmentOptions | None = None,
    *,
    camera: Camera | None = None,
    device: Device = None,
    threads: int = 0,
    **keywords: Unpack[SegmentKeywords],
) -> Segments:
    """The straight edges of one photograph. See `SegmentDetector.run`."""
    context = quick_context(device, threads, image)
    return SegmentDetector(options, device=context, **keywords).run(image, camera)


@LineOptions.documents
def lines(
    model: SfmModel,
    images: str | os.PathLike[str] | Sequence[Array] | None = None,
    options: LineOptions | None = None,
    *,
    segments: Iterable[Segments | Array] | None = None,
    detection: SegmentOptions | None = None,
    progress: Progress = None,
    device: Device = None,
    threads: int = 0,
    **keywords: Unpack[LineKeywords],
) -> Lines:
    """The 3D lines of a scene, from either its `images` or their `segments`.

    `images` is their folder, or an array or a file for each of the model's images. `detection` says
    how to find segments in them. `progress` runs to 1 for that, and again for the lines.
    """
    if (images is None) == (segments is None):
        raise TypeError("lines() takes either images or segments")
    if isinstance(images, str | os.PathLike):
        images = [os.path.join(images, image.name) for image in model.images]
    sources = [] if images is None else list(images)
    context = quick_context(device, threads, sources[0] if sources else None)
    reconstructor = LineReconstructor(options, device=context, **keywords)
    if segments is None:
        cameras = [model.cameras[image.camera] for image in model.images]
        detector = SegmentDetector(detection, device=context)
        segments = detector.run_all(sources, cameras, progress=progress)
    return reconstructor.run(model, segments, progress=progress)
