"""Prints the time of a planned call, and how much of it the library's own report leaves out."""

import importlib
import importlib.util
import statistics
import time
from typing import Any

import numpy as np

import calotype


def measure(label: str, pipeline: Any, image: Any, calls: int = 1000) -> None:
    walls, outside = [], []
    for _ in range(calls):
        start = time.perf_counter()
        report = pipeline.run(image).report
        walls.append(time.perf_counter() - start)
        outside.append(walls[-1] - sum(report.seconds.values()))
    wall, rest = (1e6 * statistics.median(times) for times in (walls, outside))
    print(f"{label:30}{wall:8.1f} us a call,{rest:7.1f} us outside its stages")


def measure_both(library: str, image: Any) -> None:
    measure(f"edges, {library}", calotype.EdgeDetector(threads=1), image)
    measure(f"convolve, {library}", calotype.Convolver(np.ones((3, 3)), threads=1), image)


def main() -> None:
    image = np.zeros((16, 16), np.float32)
    image[:, 8:] = 100
    measure_both("numpy", image)
    for name, where in (("cupy", {}), ("torch", {"device": "cuda"})):
        if not calotype.capabilities().gpus or not importlib.util.find_spec(name):
            continue
        library = importlib.import_module(name)
        measure_both(name, library.asarray(image, **where))
        with library.cuda.Stream():
            measure_both(f"{name}, own stream", library.asarray(image, **where))


if __name__ == "__main__":
    main()
