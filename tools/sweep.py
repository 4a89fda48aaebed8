"""Times every command and option, at sizes that no schedule was tuned on.

    PYTHONPATH=build/python python3 tools/sweep.py build/bin/calotype [--device cuda] [COMMAND...]

Prints the warm compute step in C++, its time per pixel (or segment) over that of the command's
first row, the same step from Python, and the whole command with its peak memory.
"""

import argparse
import dataclasses
import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path

from sweep_subjects import SUBJECTS, Run, Subject

SECONDS = 0.1

# A child's peak memory starts from its parent's, so a small process starts the command.
LAUNCHER = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(1e3 * (time.perf_counter() - start), usage.ru_maxrss / 1024)
sys.exit(status != 0)
"""


def output_of(*words: str) -> bytes:
    return subprocess.run(words, check=True, stdout=subprocess.PIPE).stdout


def warm_milliseconds(run: Run) -> float:
    run()
    times: list[float] = []
    while len(times) < 3 or sum(times) < SECONDS:
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return 1e3 * statistics.median(times)


def untried_options(subject: Subject) -> list[str]:
    words = f"{subject.variations} {subject.always}"
    tried = {name.replace("-", "_") for name in re.findall(r"--(?:no-)?([\w-]+)", words)}
    return [field.name for field in dataclasses.fields(subject.options) if field.name not in tried]


def sweep(program: str, name: str, device: str, folder: Path) -> None:
    subject = SUBJECTS[name]
    if untried := untried_options(subject):
        sys.exit(f"sweep_subjects.py does not try {name}'s {', '.join(untried)}")
    usual = 0.0
    for size in subject.sizes:
        inputs = folder / f"{size[0]}x{size[1]}"
        inputs.mkdir()
        files = arguments = subject.inputs(inputs, size)
        if subject.reads_results_of:
            arguments = [str(inputs / "results")]
            output_of(program, subject.reads_results_of, *files, "--quiet", "-o", *arguments)
        variations = re.split(r",\s+", subject.variations) if size == subject.sizes[0] else []
        for variation in ["", *variations]:
            call = [name, *arguments, *subject.always.split(), *variation.split()]
            bench = [program, "bench", "--json", "--quiet", "--seconds", str(SECONDS)]
            report = json.loads(output_of(*bench, "--device", device, "--", *call))
            compute = 1e3 * report["seconds"]["compute"]
            per_pixel = compute / (size[0] * size[1])
            usual = usual or per_pixel

            call += ["--device", device, "-o", str(folder / "out.fits"), "--quiet", "--json"]
            printed, costs = output_of(sys.executable, "-Sc", LAUNCHER, program, *call).splitlines()
            whole, peak = map(float, costs.split())

            acted = json.loads(printed)["options"]
            names = [field.name for field in dataclasses.fields(subject.options)]
            options = subject.options(**{n: acted[n] for n in names if acted[n] is not None})
            python = warm_milliseconds(subject.plan(files, options, device))
            print(
                f"| {name} {variation} | {size[0]} x {size[1]} | {compute:.3g} "
                f"| {per_pixel / usual:.2f} | {python:.3g} | {whole:.0f} | {peak:.0f} |",
                flush=True,
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("commands", nargs="*", default=list(SUBJECTS))
    parser.add_argument("--device", default="cpu")
    arguments = parser.parse_intermixed_args()
    warnings.simplefilter("ignore")  # That the frames have no variance.
    print("| Command | Size | C++, ms | Per pixel | Python, ms | Whole, ms | Peak, MB |")
    print("|---|---|---|---|---|---|---|")
    for name in arguments.commands:
        with tempfile.TemporaryDirectory() as folder:
            sweep(arguments.program, name, arguments.device, Path(folder))


if __name__ == "__main__":
    main()
