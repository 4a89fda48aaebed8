# Written by tools/write_python_stub.py from each describe(Options&). Do not edit.
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypedDict, TypeVar

_Documented = TypeVar("_Documented", bound=Callable[..., Any])

def text_of(value: Any, separator: str = ",") -> str: ...

@dataclass(frozen=True, kw_only=True)
class Options:
    def texts(self) -> dict[str, str]: ...
    @classmethod
    def documents(cls, target: _Documented) -> _Documented: ...

@dataclass(frozen=True, kw_only=True)
class EdgeOptions(Options):
    sigma: float = 2.0
    'Gaussian scale in pixels (a number from 0.7 to 100)'
    threshold: float | None = None
    'least gradient in input units per pixel (default 2), or probability (default 0.2) (a number from 0 up)'
    grid: int = 2
    'nodes per pixel along each axis: 1, 2 or 4 (a whole number from 1 to 4)'
    method: Literal['standard', 'toed'] = 'standard'
    'toed repeats the original, faults and all (one of standard, toed)'
    input: Literal['image', 'probability'] = 'image'
    'an image, or an edge-probability map (one of image, probability)'
    colour: Literal['luma', 'channels'] = 'luma'
    'detect in brightness, or in all channels (one of luma, channels)'
    precision: Literal['float', 'double'] = 'float'
    'number type of the results (one of float, double)'
    curvature_correction: bool = False
    'undo the pull of smoothing towards the centre of a curve (true or false)'
    optical_sigma: float = 0.0
    'blur of the optics, for that correction (a number from 0 to 100)'
    maps: bool = False
    'also give dense gradient, magnitude, orientation and position maps (true or false)'
    contours: bool = False
    'link edgels into ordered contours (true or false)'
    high: float | None = None
    'keep only contours whose strength reaches this (a number from 0 up)'
    min_length: float = 0.0
    'keep only contours this many pixels long (a number from 0 up)'
    curvelets: bool = False
    'group edgels into curvelets, which give curvature (true or false)'
    curvelet_style: Literal['both', 'forward', 'backward', 'centred'] = 'both'
    "where a curvelet's members lie from its anchor (one of both, forward, backward, centred)"
    curvelet_radius: float = 3.5
    'reach of a curvelet in pixels (a number from 1 to 10)'
    curvelet_position_tolerance: float = 0.4
    "uncertainty of an edgel's position in pixels (a number from 0.05 to 1)"
    curvelet_angle_tolerance: float = 15.0
    "uncertainty of an edgel's tangent in degrees (a number from 1 to 45)"
    curvelet_max_curvature: float = 0.3
    'largest curvature of a curvelet, per pixel (a number from 0.001 to 2)'
    curvelet_members: int = 4
    'most edgels in a curvelet (a whole number from 3 to 7)'

class EdgeKeywords(TypedDict, total=False):
    sigma: float
    threshold: float | None
    grid: int
    method: Literal['standard', 'toed']
    input: Literal['image', 'probability']
    colour: Literal['luma', 'channels']
    precision: Literal['float', 'double']
    curvature_correction: bool
    optical_sigma: float
    maps: bool
    contours: bool
    high: float | None
    min_length: float
    curvelets: bool
    curvelet_style: Literal['both', 'forward', 'backward', 'centred']
    curvelet_radius: float
    curvelet_position_tolerance: float
    curvelet_angle_tolerance: float
    curvelet_max_curvature: float
    curvelet_members: int

@dataclass(frozen=True, kw_only=True)
class ConvolveOptions(Options):
    normalize: bool = True
    'divide the kernel by its sum at each pixel (true or false)'
    edge: Literal['blank', 'copy', 'replicate'] = 'blank'
    'where the kernel overhangs the frame (one of blank, copy, replicate)'
    strategy: Literal['auto', 'per-pixel', 'combine'] = 'auto'
    'one kernel per pixel, or separable bases that are then combined (one of auto, per-pixel, combine)'
    copied_planes: str | Sequence[str | float] = ''
    'mask bits that are copied, not spread (names such as DETECTED,INJECTED)'

class ConvolveKeywords(TypedDict, total=False):
    normalize: bool
    edge: Literal['blank', 'copy', 'replicate']
    strategy: Literal['auto', 'per-pixel', 'combine']
    copied_planes: str | Sequence[str | float]

@dataclass(frozen=True, kw_only=True)
class SubtractOptions(Options):
    direction: Literal['auto', 'template', 'science'] = 'auto'
    'the frame to convolve; auto takes the sharper (one of auto, template, science)'
    decorrelate: bool = True
    'make the noise of the difference white again (true or false)'
    basis: str | Sequence[str | float] = ''
    "Gaussians of the kernel's basis (default: from the PSF widths) (sigma:degree pairs, such as 0.7:4,1.5:2,3:2)"
    kernel_size: int | None = None
    'odd side of the kernel (default: from the basis) (a whole number from 3 to 151)'
    kernel_degree: int | None = None
    "degree of the kernel's variation over the frame (default 2) (a whole number from 0 to 4)"
    background_degree: int | None = None
    'degree of the difference in sky (default 1) (a whole number from 0 to 4)'
    varying_flux: bool = False
    'let the flux ratio vary over the frame too (true or false)'
    science_fwhm: float | None = None
    'PSF width in pixels (default: measured) (a number from 0.5 to 60)'
    template_fwhm: float | None = None
    'PSF width in pixels (default: measured) (a number from 0.5 to 60)'
    stamp_size: int | None = None
    'odd side of a stamp (default: 31, or more for wide PSFs) (a whole number from 7 to 255)'
    cell_size: int | None = None
    'side of the cells that give one stamp each (default: for about 400 cells) (a whole number from 32 to 65536)'
    candidates: int = 5
    'most sources that a cell tries in turn (a whole number from 1 to 100)'
    peak_threshold: float = 10.0
    'least peak of a stamp, in sky sigmas (a number from 0 to 1000000)'
    rejection_sigma: float = 4.0
    'how far a stamp may lie from the rest (a number from 1 to 100)'
    rejection_rounds: int = 5
    'most rounds of swapping stamps (a whole number from 0 to 100)'
    min_value: float | None = None
    'flag pixels at or below this as BAD (a number)'
    max_value: float | None = None
    'flag pixels at or above this as SAT (a number)'
    blank_padding: bool = True
    'take runs of 0 or of a negative mark as missing data, if any reaches the border (true or false)'
    bad_planes: str | Sequence[str | float] = 'BAD,SAT,EDGE'
    'planes that keep a pixel out of the fit (names of mask planes, with commas between)'
    copied_planes: str | Sequence[str | float] = 'DETECTED,DETECTED_NEGATIVE,INJECTED,INJECTED_CORE,NOT_DEBLENDED'
    'planes that the kernel does not spread (names of mask planes, with commas between)'
    mask_mode: Literal['spread', 'weighted'] = 'spread'
    'weighted spreads a bad pixel only as far as it matters (one of spread, weighted)'
    good_fraction: float = 0.99
    'for that: the share of the kernel that must lie on good pixels (a number from 0.5 to 1)'

class SubtractKeywords(TypedDict, total=False):
    direction: Literal['auto', 'template', 'science']
    decorrelate: bool
    basis: str | Sequence[str | float]
    kernel_size: int | None
    kernel_degree: int | None
    background_degree: int | None
    varying_flux: bool
    science_fwhm: float | None
    template_fwhm: float | None
    stamp_size: int | None
    cell_size: int | None
    candidates: int
    peak_threshold: float
    rejection_sigma: float
    rejection_rounds: int
    min_value: float | None
    max_value: float | None
    blank_padding: bool
    bad_planes: str | Sequence[str | float]
    copied_planes: str | Sequence[str | float]
    mask_mode: Literal['spread', 'weighted']
    good_fraction: float

@dataclass(frozen=True, kw_only=True)
class CleanOptions(Options):
    method: Literal['multiscale', 'hogbom', 'cornwell'] = 'multiscale'
    "WSClean's scales, points alone, or CASA's scales (one of multiscale, hogbom, cornwell)"
    exact: bool = False
    'for hogbom: take the very steps of a search of every pixel (true or false)'
    threshold: float | None = None
    "stop at this peak, in the image's units (a number from 0 up)"
    auto_threshold: float | None = None
    'stop at so many sigma; with no other stop, 1 within an auto-mask of 5 (a number from 0 up)'
    auto_mask: float | None = None
    'clean to so many sigma, then go on only at the places used (a number from 0 up)'
    niter: int | None = None
    'most iterations (a whole number from 0 to 1000000000)'
    gain: float = 0.1
    'part of the peak that an iteration takes (a number from 0.0001 to 1)'
    mgain: float = 1.0
    'part of the first peak to remove before a major cycle (a number from 0.0001 to 1)'
    negative: Literal['allow', 'forbid', 'stop'] = 'allow'
    'what to do about negative components (one of allow, forbid, stop)'
    border: float = 0.0
    'percent of each side that is kept free of components (a number from 0 to 50)'
    local_rms: bool = False
    'weight the search by the noise within 25 beams (true or false)'
    scales: str | Sequence[str | float] = ''
    'in pixels: full widths, or radii for cornwell; unset: from the beam (sizes such as 0,12,24)'
    max_scales: int = 12
    'most scales, if they come from the beam (a whole number from 1 to 32)'
    beam_size: float | None = None
    'the beam that scales count in, in pixels; unset: the fitted minor axis (a number from 0.5 to 10000)'
    shape: Literal['tapered', 'gaussian'] = 'tapered'
    "of multiscale's components (one of tapered, gaussian)"
    scale_bias: float = 0.6
    'for multiscale: lower favours large scales (a number from 0.05 to 2)'
    small_scale_bias: float = 0.0
    'for cornwell: higher favours small scales (a number from -1 to 1)'
    restore: bool = True
    'make the restored image (true or false)'

class CleanKeywords(TypedDict, total=False):
    method: Literal['multiscale', 'hogbom', 'cornwell']
    exact: bool
    threshold: float | None
    auto_threshold: float | None
    auto_mask: float | None
    niter: int | None
    gain: float
    mgain: float
    negative: Literal['allow', 'forbid', 'stop']
    border: float
    local_rms: bool
    scales: str | Sequence[str | float]
    max_scales: int
    beam_size: float | None
    shape: Literal['tapered', 'gaussian']
    scale_bias: float
    small_scale_bias: float
    restore: bool

@dataclass(frozen=True, kw_only=True)
class DicOptions(Options):
    subset: int = 33
    'side of a subset in pixels: 3 or more speckles (a whole number from 5 to 501)'
    step: int = 8
    'pixels between the points of the grid (a whole number from 1 to 10000)'
    order: int = 1
    'shape function: 1 is affine, 2 quadratic (a whole number from 1 to 2)'
    roi: str | Sequence[str | float] = ''
    'first and last points of the grid (default: all that fit) (X0,Y0,X1,Y1)'
    spline: Literal['cubic', 'quintic'] = 'quintic'
    'B-spline that interpolates the frames (one of cubic, quintic)'
    prefilter: float = 0.0
    'sigma of a Gaussian blur of both images, in pixels (a number from 0 to 10)'
    tolerance: float = 0.001
    'a step smaller than this ends the iterations, in pixels (a number from 1e-05 to 1)'
    iterations: int = 30
    'most iterations of a subset (a whole number from 1 to 1000)'
    min_zncc: float = 0.9
    'least correlation of a valid point (a number from 0.5 to 1)'
    reference: Literal['auto', 'first', 'previous'] = 'auto'
    'image to match with; auto moves on when the match decays (one of auto, first, previous)'
    engine: Literal['auto', 'exact', 'shared'] = 'auto'
    'solve each subset alone, or warp the frame once for all (one of auto, exact, shared)'

class DicKeywords(TypedDict, total=False):
    subset: int
    step: int
    order: int
    roi: str | Sequence[str | float]
    spline: Literal['cubic', 'quintic']
    prefilter: float
    tolerance: float
    iterations: int
    min_zncc: float
    reference: Literal['auto', 'first', 'previous']
    engine: Literal['auto', 'exact', 'shared']

@dataclass(frozen=True, kw_only=True)
class StrainOptions(Options):
    window: int = 5
    'points a side over which planes are fitted; odd (a whole number from 3 to 501)'
    measure: Literal['green', 'small', 'hencky', 'almansi'] = 'green'
    'Green-Lagrange, small, logarithmic or Euler-Almansi strain (one of green, small, hencky, almansi)'

class StrainKeywords(TypedDict, total=False):
    window: int
    measure: Literal['green', 'small', 'hencky', 'almansi']

@dataclass(frozen=True, kw_only=True)
class TrackOptions(Options):
    model: Literal['u', 'uv', 'uvq', 'affine'] = 'affine'
    'shift along x, shift, shift and rotation, or shift and gradients (one of u, uv, uvq, affine)'
    interpolation: Literal['nearest', 'bilinear', 'bicubic'] = 'bicubic'
    'how frames are read between pixels (one of nearest, bilinear, bicubic)'
    colour: Literal['luma', 'channels'] = 'luma'
    'match brightness, or all three channels (one of luma, channels)'
    criterion: Literal['znssd', 'ssd'] = 'znssd'
    'znssd is blind to changes of lighting (one of znssd, ssd)'
    update: Literal['backward', 'forward'] = 'backward'
    'inverse-compositional or forward-additive steps (one of backward, forward)'
    description: Literal['eulerian', 'lagrangian', 'strict_lagrangian'] = 'eulerian'
    "a sector's pixels stay, move with its centre, or follow the fitted map (one of eulerian, lagrangian, strict_lagrangian)"
    reference: Literal['first', 'previous'] = 'first'
    'image to match with (one of first, previous)'
    guess: Literal['auto', 'null', 'user'] = 'auto'
    'first start: searched for, zero, or given (one of auto, null, user)'
    user_guess: str | Sequence[str | float] = ''
    "the model's parameters for the first pair (U,V,...)"
    pyramid_start: int = 0
    'finest level (a whole number from 0 to 10)'
    pyramid_step: int = 1
    'levels from one that is used to the next (a whole number from 1 to 10)'
    pyramid_stop: int = 2
    'coarsest level (a whole number from 0 to 10)'
    iterations: int = 50
    'most iterations at a level (a whole number from 1 to 1000)'
    tolerance: float = 0.001
    'a step smaller than this ends a level, in pixels (a number from 1e-05 to 1)'
    min_zncc: float = 0.8
    'least correlation of a valid sector (a number from -1 to 1)'
    on_error: Literal['continue', 'stop_frame', 'stop_all'] = 'continue'
    'what follows when a sector fails (one of continue, stop_frame, stop_all)'

class TrackKeywords(TypedDict, total=False):
    model: Literal['u', 'uv', 'uvq', 'affine']
    interpolation: Literal['nearest', 'bilinear', 'bicubic']
    colour: Literal['luma', 'channels']
    criterion: Literal['znssd', 'ssd']
    update: Literal['backward', 'forward']
    description: Literal['eulerian', 'lagrangian', 'strict_lagrangian']
    reference: Literal['first', 'previous']
    guess: Literal['auto', 'null', 'user']
    user_guess: str | Sequence[str | float]
    pyramid_start: int
    pyramid_step: int
    pyramid_stop: int
    iterations: int
    tolerance: float
    min_zncc: float
    on_error: Literal['continue', 'stop_frame', 'stop_all']

@dataclass(frozen=True, kw_only=True)
class SegmentOptions(Options):
    max_side: int | None = None
    'shrink larger images to this many pixels for detection (a whole number from 16 to 65536)'
    max_segments: int = 3000
    'longest segments kept in an image (a whole number from 1 to 65535)'
    threshold: float = 1.5
    'least gradient, in grey levels of 255 a pixel (a number from 0.01 to 255)'
    min_length: float | None = None
    'least length in pixels (default: 0.005 of the diagonal, and 8) (a number from 0 to 65536)'

class SegmentKeywords(TypedDict, total=False):
    max_side: int | None
    max_segments: int
    threshold: float
    min_length: float | None

@dataclass(frozen=True, kw_only=True)
class LineOptions(Options):
    neighbours: int = 10
    'images that each is matched with (a whole number from 2 to 32)'
    min_overlap: float = 0.25
    'least epipolar overlap of a match (a number from 0.01 to 0.99)'
    knn: int = 10
    'matches kept for a segment in each neighbour; 0 keeps the most (a whole number from 0 to 48)'
    sigma_p: float = 2.5
    'uncertainty of poses and segments in pixels; if negative, in model units (a number up to 1000)'
    sigma_a: float = 10.0
    "uncertainty of a line's direction in degrees (a number from 0.1 to 90)"
    scene_depth: float | None = None
    "distance at which a negative sigma_p holds (default: the points' median) (a number from 1e-09 up)"
    min_views: int = 3
    'images that must see each part of a line (a whole number from 3 to 1000)'
    collinearity: float | None = None
    'also link segments of one image that are collinear to this many pixels (a number from 0.01 to 100)'
    diffusion: bool = False
    'sharpen the affinity graph by replicator dynamics (true or false)'
    refine: bool = True
    'fit lines to their segments, and look for them in further images (true or false)'
    undistorted_segments: bool = False
    'given segments are free of lens distortion already (true or false)'

class LineKeywords(TypedDict, total=False):
    neighbours: int
    min_overlap: float
    knn: int
    sigma_p: float
    sigma_a: float
    scene_depth: float | None
    min_views: int
    collinearity: float | None
    diffusion: bool
    refine: bool
    undistorted_segments: bool
