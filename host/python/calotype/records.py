"""The plain data that pipelines take and give. All of it pickles.

The compiled module fills these in the order of their fields. The C++ headers of the same names
say more about each.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arrays import plain
from .options import text_of

Array: TypeAlias = Any
"""A NumPy, CuPy or PyTorch array. A result is of the kind, and on the device, of its input."""
Doubles: TypeAlias = NDArray[np.float64]


@dataclass
class Report:
    """What happened in one run. `seconds` is the wall time of each stage."""

    counts: dict[str, int]
    seconds: dict[str, float]
    figures: dict[str, float]
    words: dict[str, str]
    warnings: list[str]


@dataclass
class Capabilities:
    """What this build and this machine can do."""

    cpu_name: str
    cpu_profile: str
    threads: int
    built_with_cuda: bool
    gpus: list[str]
    why_no_gpu: str


@dataclass(eq=False)
class Contours:
    """Contour c is the edgels `members[starts[c]:starts[c + 1]]`, and a loop if `closed[c]`."""

    members: Array
    starts: Array
    closed: Array


@dataclass(eq=False)
class Curvelets:
    """Each row of `members` is an anchor and its chain, padded with -1. `fits` has the columns
    forward, max_curvature, min_curvature, anchor_theta, x, y, theta, curvature, length, quality.
    """

    members: Array
    fits: Array


@dataclass(eq=False)
class EdgeMaps:
    """Values at every node. Node (u, v) lies at (u, v) / grid."""

    gradient_x: Array
    gradient_y: Array
    magnitude: Array
    orientation: Array
    edgel_x: Array
    edgel_y: Array


@dataclass(eq=False)
class Edges:
    """`edgels` is n x 4: x, y, theta, strength. What the options did not ask for is None."""

    width: int
    height: int
    edgels: Array
    contours: Contours | None
    curvelets: Curvelets | None
    maps: EdgeMaps | None
    report: Report


@dataclass(eq=False)
class MaskedImage:
    """An image with its variance and mask, whose first pixel is (x0, y0) of a parent frame.

    `planes` gives the bit of each mask plane by name. None stands for lsst/afw's numbering.
    """

    image: Array
    variance: Array = None
    mask: Array = None
    x0: int = 0
    y0: int = 0
    planes: dict[str, int] | None = None


@dataclass(eq=False)
class Convolved(MaskedImage):
    """A convolved frame. It always has a mask, and a variance if the input had one."""

    report: Report = field(default_factory=lambda: Report({}, {}, {}, {}, []))


@dataclass(frozen=True)
class SpatialTerms:
    """1, x, y, x^2, xy, y^2, ... up to a degree. Chebyshev terms map the box onto -1 to 1."""

    degree: int = 0
    kind: Literal["polynomial", "chebyshev"] = "polynomial"
    x_min: float = -1
    x_max: float = 1
    y_min: float = -1
    y_max: float = 1

    def __post_init__(self) -> None:
        if self.kind not in ("polynomial", "chebyshev"):
            raise ValueError(f"kind must be polynomial or chebyshev, not {self.kind!r}")


@dataclass(eq=False)
class KernelModel:
    """K(x, y) = sum of coefficients[k, m] * term m at (x, y) * basis[k].

    `basis` is bases x height x width. The centre is the tap on the output pixel; None: the middle.
    """

    basis: Doubles
    coefficients: Doubles
    spatial: SpatialTerms = SpatialTerms()
    centre_x: int | None = None
    centre_y: int | None = None

    def __post_init__(self) -> None:
        self.basis = np.asarray(self.basis, np.float64)
        self.coefficients = np.asarray(self.coefficients, np.float64)
        if self.basis.ndim != 3 or self.coefficients.shape[:-1] != self.basis.shape[:1]:
            raise ValueError("basis must be bases x height x width, and coefficients bases x terms")

    @staticmethod
    def fixed(taps: ArrayLike) -> KernelModel:
        """The same height x width taps everywhere."""
        if np.ndim(taps) != 2:
            raise ValueError(f"a kernel must be rows x columns, not of the shape {np.shape(taps)}")
        return KernelModel(np.array(plain(taps), np.float64)[np.newaxis], np.ones((1, 1)))

    @staticmethod
    def gaussians(side: int, sigmas: str | ArrayLike) -> KernelModel:
        """A sum of Gaussians, each sigma or sigma:sigma:degrees, such as "2,0.5:4:45"."""
        return _core.gaussian_kernel(side, text_of(sigmas))

    @staticmethod
    def alard_lupton(side: int, basis: str | ArrayLike) -> KernelModel:
        """Gaussians times polynomials, as sigma:degree pairs such as "0.7:4,1.5:2,3:2"."""
        return _core.alard_lupton_kernel(side, text_of(basis))

    def at(self, x: float, y: float) -> Doubles:
        """The taps at one position, not normalised."""
        taps: Doubles = _core.kernel_at(self, x, y)
        return taps


@dataclass
class Stamp:
    """A box round a source, on which the kernel was fitted or tried."""

    x: int
    y: int
    radius: int
    status: Literal["used", "spare", "rejected_flux", "rejected_residual"]
    flux_ratio: float
    score: float


@dataclass(eq=False)
class KernelFit:
    """What matches one frame to the other: other = kernel * convolved + background."""

    convolved_science: bool
    kernel: KernelModel
    background_terms: SpatialTerms
    background: Doubles
    stamps: list[Stamp]


@dataclass(eq=False)
class Subtraction:
    """On the science frame's grid and in its flux units. `matched` is None unless asked for."""

    difference: MaskedImage
    matched: Array
    fit: KernelFit
    report: Report


@dataclass(frozen=True)
class Beam:
    """Full widths at half maximum in pixels, and the major axis in radians from x towards y."""

    major: float
    minor: float
    angle: float = 0


@dataclass(eq=False)
class CleanInput:
    """One plane of a problem, with the meanings of `Cleaner.run`."""

    dirty: Array
    psf: Array
    mask: Array = None
    model: Array = None
    noise: Array = None
    beam: Beam | None = None


@dataclass
class CleanScale:
    """A scale's size and width in pixels, and what was put at it."""

    size: float
    fwhm: float
    flux: float
    iterations: int


@dataclass(eq=False)
class Cleaned:
    """`components` is n x 4: x, y, an index into `scales`, flux. `peaks` is the weighted peak
    before each iteration, and `stop` the reason for stopping.
    """

    model: Array
    residual: Array
    restored: Array
    beam: Beam
    components: Doubles
    scales: list[CleanScale]
    peaks: NDArray[np.float32]
    stop: str
    wants_major_cycle: bool
    report: Report


@dataclass(frozen=True)
class DicGrid:
    """Point `row * columns + column` is at (left + column * step, top + row * step)."""

    left: int
    top: int
    step: int
    columns: int
    rows: int


@dataclass(eq=False)
class DicField:
    """`points` is n x 11: x, y, u, v, ux, uy, vx, vy, zncc, sigma_u, sigma_v. `status` indexes
    DIC_STATUSES, and 0 is ok. At order 2, `curvatures` is uxx, uxy, uyy, vxx, vxy, vyy.
    """

    grid: DicGrid | None
    points: Array
    status: Array
    curvatures: Array
    report: Report


@dataclass(eq=False)
class StrainField:
    """`points` is n x 9: x, y, exx, eyy, exy, e1, e2, angle, rotation. Angles are in degrees."""

    points: Array
    report: Report


@dataclass(frozen=True)
class Extension:
    """An extensometer's `length` in the frame and its `change`, in pixels, and their strain."""

    length: float
    change: float
    strain: float


@dataclass(frozen=True)
class Rectangle:
    """Both corners belong to it. It is cut into columns x rows sectors."""

    x0: int
    y0: int
    x1: int
    y1: int
    columns: int = 1
    rows: int = 1


@dataclass(frozen=True)
class Annulus:
    """It is cut into rings x wedges sectors. An `inner` radius of 0 makes a disc."""

    x: float
    y: float
    inner: float
    outer: float
    rings: int = 1
    wedges: int = 1


@dataclass(frozen=True)
class Polygon:
    """One sector, with three or more (x, y) vertices."""

    vertices: Sequence[tuple[float, float]]


@dataclass
class Pose:
    """Where a sector's centre is, and its angle in radians from x towards y."""

    x: float
    y: float
    angle: float


@dataclass
class SectorMotion:
    """`parameters` are u, v and the rest of the model's. They are NaN unless `status` is "ok"."""

    status: str
    parameters: list[float]
    guess: list[float]
    undeformed: Pose
    deformed: Pose
    chi: float
    zncc: float
    pixels: int
    iterations: int


@dataclass
class TrackedFrame:
    """Each sector's motion, and the mean pose of the valid ones."""

    sectors: list[SectorMotion]
    undeformed: Pose
    deformed: Pose
    stopped: bool
    report: Report


@dataclass
class Camera:
    """COLMAP's name of a model, such as "PINHOLE", and its parameters."""

    model: str
    width: int
    height: int
    parameters: Sequence[float]


@dataclass(eq=False)
class PosedImage:
    """A world point X lies at rotation @ (X - centre) in the camera of that index."""

    id: int
    name: str
    camera: int
    rotation: Doubles
    centre: Doubles


@dataclass(eq=False)
class SfmModel:
    """Cameras and poses. The scene's points may be left out: they help to pair the images.

    `points` is n x 4: x, y, z, error in pixels. `point_images` indexes the images that see each.
    """

    cameras: list[Camera]
    images: list[PosedImage]
    points: Doubles = field(default_factory=lambda: np.empty((0, 4)))
    point_images: list[list[int]] = field(default_factory=list)


@dataclass(eq=False)
class Segments:
    """`ends` is n x 4: x1, y1, x2, y2, in COLMAP's frame. A size of 0 stands for the camera's."""

    ends: NDArray[np.floating[Any]]
    width: int = 0
    height: int = 0
    report: Report | None = None


@dataclass(eq=False)
class Lines:
    """`pieces` is n x 6, the ends of each stretch that is seen, of the line `piece_lines[i]`.

    `supports` is m x 3: line, image, segment. `support_ends` has those segments, undistorted.
    """

    pieces: Doubles
    piece_lines: NDArray[np.int32]
    supports: NDArray[np.int32]
    support_ends: Doubles
    report: Report
