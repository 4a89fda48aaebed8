"""Synthetic inputs of any size for sweep.py. Each function returns a command's file arguments."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Image = NDArray[np.float64]
Size = tuple[int, int]

RANDOM = np.random.default_rng(1)


def blurred(image: Image, sigma: float, shift: float = 0) -> Image:
    rows = np.fft.fftfreq(image.shape[0])[:, None]
    columns = np.fft.rfftfreq(image.shape[1])
    gaussian = -2 * (np.pi * sigma) ** 2 * (rows**2 + columns**2)
    spectrum = np.fft.rfft2(image) * np.exp(gaussian - 2j * np.pi * shift * columns)
    return np.fft.irfft2(spectrum, image.shape)


def noise(size: Size) -> Image:
    return RANDOM.standard_normal(size[::-1])


def stars(size: Size, pixels_each: int) -> Image:
    sky = np.zeros(size[::-1])
    count = sky.size // pixels_each
    sky.flat[RANDOM.integers(sky.size, size=count)] = 1 + RANDOM.pareto(1.5, count).clip(0, 50)
    return sky


def write_grey(path: Path, image: Image) -> str:
    """Of unit variance, as 8 bits."""
    grey = (128 + 40 * image).clip(0, 255).round().astype(np.uint8)
    path.write_bytes(b"P5 %d %d 255\n" % grey.shape[::-1] + grey.tobytes())
    return str(path)


def write_fits(path: Path, image: Image) -> str:
    height, width = image.shape
    cards = {"SIMPLE": "T", "BITPIX": -32, "NAXIS": 2, "NAXIS1": width, "NAXIS2": height}
    lines = [f"{name:8}= {value:>20}" for name, value in cards.items()] + ["END"]
    header = "".join(line.ljust(80) for line in lines).ljust(2880).encode()
    pixels = image.astype(">f4").tobytes()
    path.write_bytes(header + pixels + bytes(-len(pixels) % 2880))
    return str(path)


def texture(folder: Path, size: Size) -> list[str]:
    image = blurred(noise(size), 2)
    return [write_grey(folder / "texture.pgm", image / image.std())]


def speckles(folder: Path, size: Size) -> list[str]:
    white = noise(size)
    pair = [blurred(white, 1.3, shift) * 4.6 + noise(size) / 30 for shift in (0, 0.3)]
    return [write_grey(folder / f"{index}.pgm", image) for index, image in enumerate(pair)]


def star_pair(folder: Path, size: Size) -> list[str]:
    sky = 2e4 * stars(size, 2000)
    pair = [100 + blurred(sky, sigma) + 10 * noise(size) for sigma in (2.2, 1.5)]
    return [write_fits(folder / f"{index}.fits", image) for index, image in enumerate(pair)]


def star_frame(folder: Path, size: Size) -> list[str]:
    return [write_fits(folder / "frame.fits", 100 + 10 * noise(size))]


def radio_field(folder: Path, size: Size) -> list[str]:
    point = np.zeros(size[::-1])
    point[size[1] // 2, size[0] // 2] = 1
    psf = blurred(point, 1.5) - 0.7 * blurred(point, 3)
    sky = stars(size, 4096) + 10 * blurred(stars(size, 32768), 4)
    dirty = (blurred(sky, 1.5) - 0.7 * blurred(sky, 3)) / psf.max() + 1e-3 * noise(size)
    return [
        write_fits(folder / "dirty.fits", dirty),
        "--psf",
        write_fits(folder / "psf.fits", psf / psf.max()),
    ]
