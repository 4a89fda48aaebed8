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


def speckles_and_rectangle(folder: Path, size: Size) -> list[str]:
    return [*speckles(folder, size), "--rectangle", f"20,20,{size[0] - 20},{size[1] - 20},3,2"]


def star_pair(folder: Path, size: Size) -> list[str]:
    sky = 2e4 * stars(size, 2000)
    pair = [100 + blurred(sky, sigma) + 10 * noise(size) for sigma in (2.2, 1.5)]
    return [write_fits(folder / f"{index}.fits", image) for index, image in enumerate(pair)]


def frame_and_kernel(folder: Path, size: Size) -> list[str]:
    """The kernel is a turned ellipse, which does not separate."""
    y, x = np.mgrid[-6:7, -6:7]
    kernel = np.exp(-((x + y) ** 2) / 20 - (x - y) ** 2 / 8)
    frame = write_fits(folder / "frame.fits", 100 + 10 * noise(size))
    return [frame, "--kernel", write_fits(folder / "kernel.fits", kernel)]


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


def facade(folder: Path, size: Size) -> list[str]:
    """A row of cameras before a wall of sticks. The size is segments a view, and views."""
    segments, views = size
    focal, width, height, depth, spacing = 1500, 2000, 1500, 10, 0.8
    seen = depth * np.array([width, height]) / focal
    length = seen[0] + spacing * views
    count = round(segments * length / seen[0])
    middles = RANDOM.random((count, 3)) * (length, seen[1], 2) + (*(-seen / 2), depth - 1)
    halves = 0.12 * RANDOM.standard_normal((count, 3))
    ends = np.stack([middles - halves, middles + halves], axis=1)

    poses = []
    for view in range(views):
        centre = np.array([spacing * view, 0.7 * (view % 3 - 1), 0])
        poses.append(f"{view + 1} 1 0 0 0 {-centre[0]} {-centre[1]} 0 1 {view}.png\n\n")
        rays = ends - centre
        pixels = focal * rays[..., :2] / rays[..., 2:] + (width / 2, height / 2)
        pixels = pixels[((pixels > 0) & (pixels < (width, height))).all(axis=(1, 2))].reshape(-1, 4)
        np.savetxt(folder / f"{view}.png.txt", RANDOM.normal(pixels, 0.2), "%.3f")
    camera = f"1 SIMPLE_PINHOLE {width} {height} {focal} {width / 2} {height / 2}\n"
    (folder / "cameras.txt").write_text(camera)
    (folder / "images.txt").write_text("".join(poses))
    (folder / "points3D.txt").touch()
    return ["--model", str(folder), "--segments", str(folder)]


def read_segments(folder: Path, image: str) -> Image:
    return np.loadtxt(folder / f"{image}.txt")
