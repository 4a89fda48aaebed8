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
    print(f"{label:24}{wall:8.1f} us a call,{rest:7.1f} us outside its stages")


def main() -> None:
    image = np.zeros((16, 16), np.float32)
    image[:, 8:] = 100
    inputs: dict[str, Any] = {"numpy": image}
    if calotype.capabilities().gpus:
        for name, where in (("cupy", {}), ("torch", {"device": "cuda"})):
            if importlib.util.find_spec(name):
                inputs[name] = importlib.import_module(name).asarray(image, **where)
    for name, array in inputs.items():
        measure(f"edges, {name}", calotype.EdgeDetector(threads=1), array)
        measure(f"convolve, {name}", calotype.Convolver(np.ones((3, 3)), threads=1), array)


if __name__ == "__main__":
    main()
