"""What sweep.py tries for each command."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import sweep_inputs
from sweep_inputs import Size

import calotype

Run = Callable[[], object]


@dataclass(frozen=True)
class Subject:
    inputs: Callable[[Path, Size], list[str]]
    sizes: list[Size]  # The usual, a thumbnail, an odd one, and ten times the usual.
    variations: str  # Separated by commas and spaces, and tried at the usual size.
    options: Any  # The module's class.
    plan: Callable[[list[str], Any, str], Run]  # In Python, from the files, options and device.
    always: str = ""
    reads_results_of: str = ""  # A command that takes the files first.


def plan_edges(files: list[str], options: Any, device: str) -> Run:
    detector, image = calotype.EdgeDetector(options, device=device), calotype.read_image(files[0])
    return lambda: detector.run(image)


def plan_convolve(files: list[str], options: Any, device: str) -> Run:
    convolver = calotype.Convolver(calotype.read_kernel_model(files[2]), options, device=device)
    frame = calotype.read_exposure(files[0], gain=1)
    return lambda: convolver.run(frame)


def plan_subtract(files: list[str], options: Any, device: str) -> Run:
    subtractor = calotype.Subtractor(options, device=device)
    science, template = map(calotype.read_exposure, files)
    return lambda: subtractor.run(science, template)


def plan_clean(files: list[str], options: Any, device: str) -> Run:
    cleaner = calotype.Cleaner(options, device=device)
    dirty, psf = map(calotype.read_image, files[::2])
    return lambda: cleaner.run(dirty, psf)


def plan_dic(files: list[str], options: Any, device: str) -> Run:
    correlator = calotype.Correlator(options, device=device)
    reference, frame = map(calotype.read_image, files)

    def run() -> object:
        correlator.start(reference)
        return correlator.run(frame)

    return run


def plan_strain(files: list[str], options: Any, device: str) -> Run:
    calculator = calotype.StrainCalculator(options, device=device)
    field = calotype.dic(calotype.read_image(files[0]), calotype.read_image(files[1]))
    return lambda: calculator.run(field)


def plan_track(files: list[str], options: Any, device: str) -> Run:
    tracker = calotype.Tracker(options, device=device)
    reference, frame = map(calotype.read_image, files[:2])
    domain = calotype.Rectangle(*map(int, files[3].split(",")))

    def run() -> object:
        tracker.start(reference, domain)
        return tracker.run(frame)

    return run


def plan_segments(files: list[str], options: Any, device: str) -> Run:
    detector = calotype.SegmentDetector(options, device=device)
    image = calotype.read_image(files[0])
    return lambda: detector.run(image)


def plan_lines(files: list[str], options: Any, device: str) -> Run:
    reconstructor = calotype.LineReconstructor(options, device=device)
    model = calotype.read_model(files[1])
    segments = [sweep_inputs.read_segments(Path(files[3]), image.name) for image in model.images]
    return lambda: reconstructor.run(model, segments)


PHOTOGRAPHS = [(1920, 1080), (160, 120), (1777, 1333), (6072, 3416)]
SPECIMENS = [(2048, 589), (160, 120), (1111, 1003), (6400, 1900)]
SUBJECTS = {
    "edges": Subject(
        sweep_inputs.texture,
        PHOTOGRAPHS,
        """--sigma 0.8, --sigma 5.5, --threshold 0.5, --grid 1, --grid 4, --method toed,
        --input probability, --colour channels, --precision double, --maps,
        --curvature-correction --optical-sigma 1, --contours, --contours --high 8 --min-length 9,
        --curvelets, --curvelets --curvelet-style forward --curvelet-members 3,
        --curvelets --curvelet-radius 5 --curvelet-max-curvature 0.2,
        --curvelets --curvelet-position-tolerance 0.2 --curvelet-angle-tolerance 10""",
        calotype.EdgeOptions,
        plan_edges,
    ),
    "convolve": Subject(
        sweep_inputs.frame_and_kernel,
        [(2048, 1489), (160, 120), (2047, 1001), (6400, 4800)],
        """--no-normalize, --edge copy, --edge replicate, --strategy per-pixel, --strategy combine,
        --copied-planes DETECTED""",
        calotype.ConvolveOptions,
        plan_convolve,
        "--gain 1",
    ),
    "subtract": Subject(
        sweep_inputs.star_pair,
        [(2048, 2048), (256, 256), (1531, 1777), (6400, 6400)],
        """--no-decorrelate, --direction science, --basis 0.7:6,1.5:4,3:2, --kernel-size 27,
        --kernel-degree 1, --kernel-degree 4, --background-degree 4, --varying-flux,
        --science-fwhm 5 --template-fwhm 3.5, --stamp-size 51, --cell-size 50,
        --candidates 20 --peak-threshold 5, --rejection-sigma 2.5 --rejection-rounds 20,
        --min-value 60 --max-value 20000 --no-blank-padding,
        --bad-planes SAT --copied-planes DETECTED,
        --mask-mode weighted --good-fraction 0.9""",
        calotype.SubtractOptions,
        plan_subtract,
    ),
    "clean": Subject(
        sweep_inputs.radio_field,
        [(1024, 1024), (128, 128), (997, 773), (3200, 3200)],
        """--method hogbom, --method hogbom --exact, --method cornwell --small-scale-bias 0.3,
        --auto-threshold 3 --auto-mask 300, --niter 1000, --gain 0.05, --mgain 0.8,
        --negative forbid, --negative stop, --border 0.1, --local-rms, --scales 0,5,17,
        --max-scales 2, --beam-size 5, --shape gaussian, --scale-bias 0.8, --no-restore""",
        calotype.CleanOptions,
        plan_clean,
        "--threshold 0.2",
    ),
    "dic": Subject(
        sweep_inputs.speckles,
        SPECIMENS,
        """--step 5, --step 13, --step 19, --subset 15, --subset 61, --order 2, --prefilter 1,
        --roi 101,53,1900,500, --spline cubic, --tolerance 1e-4 --iterations 100, --min-zncc 0.99,
        --reference first, --reference previous, --engine exact, --engine shared""",
        calotype.DicOptions,
        plan_dic,
    ),
    "strain": Subject(
        sweep_inputs.speckles,
        SPECIMENS,
        "--window 3, --window 21, --measure small, --measure hencky, --measure almansi",
        calotype.StrainOptions,
        plan_strain,
        reads_results_of="dic",
    ),
    "track": Subject(
        sweep_inputs.speckles_and_rectangle,
        SPECIMENS,
        """--model u, --model uvq, --interpolation nearest, --interpolation bilinear,
        --colour channels, --criterion ssd, --update forward, --description lagrangian,
        --description strict_lagrangian, --reference previous, --guess null,
        --user-guess 1,0,0,0,0,0, --pyramid-start 1, --pyramid-step 2 --pyramid-stop 4,
        --iterations 200 --tolerance 1e-4, --min-zncc 0.95 --on-error stop_frame""",
        calotype.TrackOptions,
        plan_track,
    ),
    "segments": Subject(
        sweep_inputs.texture,
        PHOTOGRAPHS,
        "--max-side 1100, --threshold 6, --max-segments 60000 --min-length 4",
        calotype.SegmentOptions,
        plan_segments,
    ),
    "lines": Subject(
        sweep_inputs.facade,
        [(2000, 26), (100, 5), (1777, 37), (2000, 260)],  # Segments a view, and views.
        """--neighbours 5, --neighbours 20, --min-overlap 0.1, --knn 3, --knn 0, --sigma-p 6,
        --sigma-p -0.02 --scene-depth 10, --sigma-a 25, --min-views 5, --collinearity 2,
        --diffusion, --no-refine, --undistorted-segments""",
        calotype.LineOptions,
        plan_lines,
    ),
}
