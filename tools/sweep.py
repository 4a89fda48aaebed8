"""Times the commands at sizes and options that no schedule was tuned on.

    python3 tools/sweep.py build/bin/calotype [--device cuda] [COMMAND...]

Prints the warm compute step, its time per pixel over that of the command's first row, and the whole
command with its peak memory. Needs NumPy.
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import sweep_inputs
from sweep_inputs import Size


@dataclass(frozen=True)
class Subject:
    inputs: Callable[[Path, Size], list[str]]
    sizes: list[Size]  # The usual, a thumbnail, an odd one, and ten times the usual.
    options: list[str]  # Tried at the usual size.
    always: str = ""


PHOTOGRAPHS = [(1920, 1080), (160, 120), (1777, 1333), (6072, 3416)]
SPECIMENS = [(2048, 589), (160, 120), (1111, 1003), (6400, 1900)]
SUBJECTS = {
    "edges": Subject(
        sweep_inputs.texture,
        PHOTOGRAPHS,
        ["--sigma 0.8", "--sigma 5.5", "--contours", "--curvelets", "--curvature-correction"],
    ),
    "convolve": Subject(
        sweep_inputs.star_frame,
        [(2048, 1489), (160, 120), (2047, 1001), (6400, 4800)],
        ["--kernel-size 13", "--kernel-size 23", "--no-normalize"],
        "--gaussians 2 --gain 1",
    ),
    "subtract": Subject(
        sweep_inputs.star_pair,
        [(2048, 2048), (256, 256), (1531, 1777), (6400, 6400)],
        ["--no-decorrelate", "--kernel-degree 1", "--varying-flux", "--kernel-size 27"],
    ),
    "clean": Subject(
        sweep_inputs.radio_field,
        [(1024, 1024), (128, 128), (997, 773), (3200, 3200)],
        ["--method hogbom", "--method cornwell", "--local-rms", "--gain 0.05"],
        "--threshold 0.2",
    ),
    "dic": Subject(
        sweep_inputs.speckles,
        SPECIMENS,
        [
            "--step 5",
            "--step 13",
            "--step 19",
            "--subset 15",
            "--subset 61",
            "--order 2",
            "--prefilter 1",
            "--spline cubic",
        ],
    ),
    "track": Subject(
        sweep_inputs.speckles,
        SPECIMENS,
        [
            "--model uvq",
            "--interpolation bilinear",
            "--update forward",
            "--criterion ssd",
            "--description strict_lagrangian",
        ],
        "--rectangle 20,20,{right},{bottom},3,2",
    ),
    "segments": Subject(sweep_inputs.texture, PHOTOGRAPHS, ["--max-side 1100", "--threshold 6"]),
}


def whole_run(words: list[str]) -> tuple[float, float]:
    """Milliseconds and megabytes."""
    start = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawn(words[0], words, os.environ), 0)
    if status != 0:
        raise RuntimeError(f"{' '.join(words)} failed")
    return 1e3 * (time.perf_counter() - start), usage.ru_maxrss / 1024


def sweep(program: str, name: str, common: list[str], folder: Path) -> None:
    subject = SUBJECTS[name]
    output = str(folder / "out.fits")
    usual = 0.0
    for size in subject.sizes:
        # In another process: a child's peak memory starts from its parent's.
        with ProcessPoolExecutor(1) as apart:
            files = apart.submit(subject.inputs, folder, size).result()
        always = subject.always.format(right=size[0] - 20, bottom=size[1] - 20).split()
        for options in ["", *(subject.options if size == subject.sizes[0] else [])]:
            call = [name, *files, *always, *options.split()]
            report = subprocess.run(
                [program, "bench", "--json", "--seconds", "0.1", *common, "--", *call],
                check=True,
                capture_output=True,
            )
            compute = 1e3 * json.loads(report.stdout)["seconds"]["compute"]
            usual = usual or compute / (size[0] * size[1])
            whole, peak = whole_run([program, *call, *common, "-o", output, "--quiet"])
            relative = compute / (size[0] * size[1]) / usual
            print(
                f"| {name} {options} | {size[0]} x {size[1]} | {compute:.3g} | {relative:.2f} "
                f"| {whole:.0f} | {peak:.0f} |",
                flush=True,
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("commands", nargs="*", default=list(SUBJECTS))
    parser.add_argument("--device", default="cpu")
    arguments = parser.parse_intermixed_args()
    print("| Command | Size | Compute, ms | Per pixel | Whole, ms | Peak, MB |")
    print("|---|---|---|---|---|---|")
    for name in arguments.commands:
        with tempfile.TemporaryDirectory() as folder:
            sweep(arguments.program, name, ["--device", arguments.device], Path(folder))


if __name__ == "__main__":
    main()
