"""Small inputs whose answers are known."""

import dataclasses

import numpy as np

import calotype


def disc(side=96, radius=30.0):
    y, x = np.mgrid[:side, :side]
    distance = np.hypot(x - side / 2, y - side / 2)
    return (200 / (1 + np.exp(np.clip(2 * (distance - radius), -50, 50)))).astype(np.float32)


def spots(side, centres, heights, sigma):
    axis = np.arange(side)
    along_x, along_y = (np.exp(-0.5 * ((axis - c[:, None]) / sigma) ** 2) for c in centres.T)
    return ((along_y.T * heights) @ along_x).astype(np.float32)


def speckles(u=0.0, v=0.0, side=128):
    centres = np.random.default_rng(1).uniform(-8, side + 8, (side * side // 14, 2))
    return spots(side, centres + np.array([u, v]), 80, 1.5)


def stars(sigma, seed, transient=0.0, side=256):
    random = np.random.default_rng(2)
    centres = np.vstack([random.uniform(12, side - 12, (70, 2)), [[100, 140]]])
    fluxes = np.append(random.uniform(5e3, 3e4, 70), transient)
    image = spots(side, centres, fluxes / (2 * np.pi * sigma**2), sigma)
    image += np.random.default_rng(seed).normal(0, 2, image.shape)
    return calotype.MaskedImage(image, np.full_like(image, 4))


def dirty_and_psf():
    """Sources of 2 at (20, 30) and of 1 at (44, 12)."""
    dirty = spots(64, np.array([[20, 30], [44, 12]]), np.array([2, 1]), 2)
    return dirty, spots(128, np.array([[64, 64]]), 1, 2)


def sticks(count=30, views=12):
    """A model, each of its images' segments, and the n x 2 x 3 ends that they show."""
    ends = np.random.default_rng(3).uniform(-1, 1, (count, 2, 3))
    images, segments = [], []
    for view in range(views):
        centre = np.array([6 * np.cos(0.2 * view), 6 * np.sin(0.2 * view), 1.5 * (view % 3 - 1)])
        ahead = -centre / np.linalg.norm(centre)
        right = np.cross(ahead, [0, 0, 1])
        right /= np.linalg.norm(right)
        rotation = np.array([right, np.cross(ahead, right), ahead])
        seen = (ends - centre) @ rotation.T
        segments.append((800 * seen[..., :2] / seen[..., 2:] + [320, 240]).reshape(-1, 4))
        images.append(calotype.PosedImage(view + 1, f"{view}.png", 0, rotation, centre))
    camera = calotype.Camera("SIMPLE_PINHOLE", 640, 480, [800, 320, 240])
    return calotype.SfmModel([camera], images), segments, ends


def assert_same(first, second):
    """Results are equal to the bit, but for their times."""
    assert type(first) is type(second)
    if dataclasses.is_dataclass(first):
        for field in dataclasses.fields(first):
            if field.name != "seconds":
                assert_same(getattr(first, field.name), getattr(second, field.name))
    elif isinstance(first, list):
        for pair in zip(first, second, strict=True):
            assert_same(*pair)
    else:
        np.testing.assert_equal(first, second)


def jobs():
    """A function and its arguments for each pipeline."""
    model, segments, _ = sticks()
    field = calotype.dic(speckles(), speckles(1, 0))
    domain = calotype.Rectangle(30, 30, 90, 90)
    return [
        (calotype.edges, (disc(), calotype.EdgeOptions(contours=True, curvelets=True)), {}),
        (calotype.convolve, (stars(1.5, 1), calotype.KernelModel.gaussians(9, 1.5)), {}),
        (calotype.subtract, (stars(2.2, 1), stars(1.5, 2)), {}),
        (calotype.clean, dirty_and_psf(), {"niter": 50}),
        (calotype.dic, (speckles(), speckles(1, 0)), {}),
        (calotype.strain, (field,), {}),
        (calotype.track, (speckles(), [speckles(1, 0)], domain), {}),
        (calotype.segments, (disc(),), {}),
        (calotype.lines, (model,), {"segments": segments}),
    ]
