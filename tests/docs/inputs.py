"""Small inputs under the names that the manual uses, mostly from the demo's scenes."""

import csv
import math
import random
import re
import shutil
import struct
import subprocess
import zlib
from collections import defaultdict
from pathlib import Path

WIDTH, HEIGHT = 440, 320
FRAMES = 3

# The program tells a format by its content, so the suffixes need not agree.
FROM_DEMO = {
    "edges/discs.png": ["photo.png"],
    "convolve/science.fits": [
        "science.fits",
        "frame.fits",
        "new.fz",
        "tonight/a.fits",
        "tonight/b.fits",
    ],
    "convolve/template.fits": ["template.fits", "old.fz"],
    "clean/dirty.fits": ["dirty.fits", "ch-00-dirty.fits", "ch-01-dirty.fits"],
    "clean/psf.fits": ["psf.fits", "ch-00-psf.fits", "ch-01-psf.fits"],
    "lines/model": ["sparse/0"],
    "lines/images": ["images"],
}


def speckle_series() -> list[bytes]:
    """A reference, and frames that each move one more pixel to the left."""
    chance = random.Random(1)
    rows = [bytearray([200]) * (WIDTH + FRAMES + 4) for _ in range(HEIGHT + 4)]
    for _ in range(WIDTH * HEIGHT // 24):
        x, y = chance.randrange(WIDTH + FRAMES), chance.randrange(HEIGHT)
        for row in rows[y : y + 4]:
            row[x : x + 4] = bytes([40]) * 4
    return [
        b"".join(row[shift : shift + WIDTH] for row in rows[:HEIGHT]) for shift in range(FRAMES + 1)
    ]


def png(pixels: bytes) -> bytes:
    def chunk(kind: bytes, data: bytes) -> bytes:
        body = kind + data
        return struct.pack(">I", len(data)) + body + struct.pack(">I", zlib.crc32(body))

    rows = b"".join(b"\0" + pixels[at : at + WIDTH] for at in range(0, len(pixels), WIDTH))
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", WIDTH, HEIGHT, 8, 0, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")


def tiff(pages: list[bytes]) -> bytes:
    size = WIDTH * HEIGHT
    data = b"II*\0" + struct.pack("<I", 8 + len(pages) * size) + b"".join(pages)
    for page in range(len(pages)):
        tags = {256: WIDTH, 257: HEIGHT, 258: 8, 262: 1, 273: 8 + page * size, 279: size}
        data += struct.pack("<H", len(tags))
        data += b"".join(struct.pack("<HHII", tag, 4, 1, value) for tag, value in tags.items())
        data += struct.pack("<I", len(data) + 4 if page + 1 < len(pages) else 0)
    return data


def npy(row: list[float]) -> bytes:
    """An image whose rows are all alike."""
    header = str({"descr": "<f4", "fortran_order": False, "shape": (len(row), len(row))})
    start = b"\x93NUMPY\1\0" + struct.pack("<H", 118) + header.ljust(117).encode() + b"\n"
    return start + struct.pack(f"<{len(row)}f", *row) * len(row)


def weights_for(image: Path) -> bytes:
    """A FITS image of equal weights, of that image's size."""
    width, height = map(int, re.findall(rb"NAXIS[12]  = +(\d+)", image.read_bytes())[:2])
    cards = {"SIMPLE": "T", "BITPIX": -32, "NAXIS": 2, "NAXIS1": width, "NAXIS2": height}
    header = "".join(f"{key:8}= {value:>20}".ljust(80) for key, value in cards.items()) + "END"
    data = header.ljust(2880).encode() + struct.pack(">f", 1 / 300) * (width * height)
    return data + bytes(-len(data) % 2880)


def nvm_and_segments(demo: Path) -> dict[str, bytes]:
    """The demo's building as a VisualSfM model of 3072 x 2304 images, and its 2D segments."""

    def rows(name: str) -> list[list[str]]:
        lines = (demo / "lines/model" / name).read_text().splitlines()
        return [line.split() for line in lines if not line.startswith("#")]

    camera = rows("cameras.txt")[0]
    scale = 3072 / int(camera[2])
    views = []
    for image in rows("images.txt")[::2]:
        w, x, y, z, *shift = map(float, image[1:8])
        columns = [
            (1 - 2 * (y * y + z * z), 2 * (x * y + w * z), 2 * (x * z - w * y)),
            (2 * (x * y - w * z), 1 - 2 * (x * x + z * z), 2 * (y * z + w * x)),
            (2 * (x * z + w * y), 2 * (y * z - w * x), 1 - 2 * (x * x + y * y)),
        ]
        centre = [-sum(r * t for r, t in zip(column, shift, strict=True)) for column in columns]
        fields = [image[9], scale * float(camera[4]), w, x, y, z, *centre, 0, 0]
        views.append(" ".join(map(str, fields)))

    files: dict[str, str] = defaultdict(str)
    files["model.nvm"] = "\n".join(["NVM_V3", "", str(len(views)), *views, "", "0", ""])
    for row in csv.DictReader((demo / "lines/block/lines.tracks.csv").read_text().splitlines()):
        ends = (str(scale * float(row[name])) for name in ("x1", "y1", "x2", "y2"))
        files[f"found/{row['image']}.txt"] += " ".join(ends) + "\n"
    return {name: text.encode() for name, text in files.items()}


def make(program: Path, demo: Path, folder: Path) -> None:
    series = speckle_series()
    files = {
        "ref.png": png(series[0]),
        "reference.tif": tiff(series[:1]),
        "part.tif": tiff(series[:1]),
        "stack.tif": tiff(series),
        "boundary.npy": npy([math.exp(-((x - 30.3) ** 2) / 8) for x in range(64)]),
        "normals.npy": npy([0.0] * 64),
        **nvm_and_segments(demo),
    }
    for name in ("region.png", "specimen.png"):
        files[name] = png((bytes(20) + b"\xff" * (WIDTH - 20)) * HEIGHT)
    for name in ("new.wt.fz", "old.wt.fz"):
        files[name] = weights_for(demo / "convolve/science.fits")
    for frame in range(1, FRAMES + 1):
        for name in (f"frames/{frame}.png", f"f{frame}.png", f"wheel_{frame}.png"):
            files[name] = png(series[frame])
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)

    for source, names in FROM_DEMO.items():
        for name in names:
            (folder / name).parent.mkdir(exist_ok=True)
            copy = shutil.copytree if (demo / source).is_dir() else shutil.copy
            copy(demo / source, folder / name)

    shutil.copy(folder / "photo.png", demo / "old.png")
    edges = [program, "edges", demo / "old.png", "-o", folder, "--format", "edg", "--quiet"]
    subprocess.run(edges, check=True)
