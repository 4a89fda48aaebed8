"""Subpixel edges."""

from __future__ import annotations

from typing import TYPE_CHECKING, Unpack

from ._arrays import as_mask
from ._context import Device, Pipeline, Progress, quick_context
from .options import EdgeOptions
from .records import Array, Edges

if TYPE_CHECKING:
    from .options import EdgeKeywords


@EdgeOptions.documents
class EdgeDetector(Pipeline[EdgeOptions]):
    """Third-order subpixel edge detection, planned once for many images."""

    _native_class = "EdgeDetector"

    def __init__(
        self,
        options: EdgeOptions | None = None,
        *,
        device: Device = None,
        threads: int = 0,
        **keywords: Unpack[EdgeKeywords],
    ) -> None:
        super().__init__(EdgeOptions, options, keywords, device, threads)

    def run(
        self,
        image: Array,
        *,
        mask: Array = None,
        orientation: Array = None,
        progress: Progress = None,
    ) -> Edges:
        """The edges of a rows x columns image, which may have up to four channels last.

        `mask` keeps the edgels whose nearest pixel is not zero. For a probability map,
        `orientation` is the normal's angle in radians.
        """
        result: Edges = self._plan_for(image).run(image, as_mask(mask), orientation, progress)
        return result

    def group(self, edgels: Array, width: int, height: int) -> Edges:
        """Contours and curvelets, as the options ask, of n x 4 edgels that were found earlier."""
        result: Edges = self._plan_for(edgels).group(edgels, width, height)
        return result


@EdgeOptions.documents
def edges(
    image: Array,
    options: EdgeOptions | None = None,
    *,
    mask: Array = None,
    orientation: Array = None,
    progress: Progress = None,
    device: Device = None,
    threads: int = 0,
    **keywords: Unpack[EdgeKeywords],
) -> Edges:
    """The subpixel edges of one image. See `EdgeDetector.run`."""
    detector = EdgeDetector(options, device=quick_context(device, threads, image), **keywords)
    return detector.run(image, mask=mask, orientation=orientation, progress=progress)
