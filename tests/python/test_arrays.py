import gc
import sys
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import calotype
import scenes


def read_only(image):
    image.flags.writeable = False
    return image


@pytest.mark.parametrize(
    "arrange",
    [
        read_only,
        np.transpose,
        lambda image: image[::-1, ::2],
        lambda image: np.broadcast_to(image[200], image.shape),
    ],
)
def test_strided_and_read_only_arrays_are_not_copied(arrange):
    image = arrange(scenes.disc(400, 150))
    expected = calotype.edges(image.copy()).edgels
    tracemalloc.start()
    found = calotype.edges(image).edgels
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < image.nbytes / 10
    assert_array_equal(found, expected)


def test_what_dlpack_cannot_describe_is_converted():
    image = scenes.disc()
    unaligned = np.zeros(image.shape, [("pad", "u1"), ("value", "f4")])["value"]
    unaligned[:] = image
    for awkward in (image.astype(">f4"), unaligned):
        assert_array_equal(calotype.edges(awkward).edgels, calotype.edges(image).edgels)


def test_a_mask_may_be_boolean():
    mask = np.zeros((96, 96), bool)
    mask[:, :48] = True
    assert 46 < calotype.edges(scenes.disc(), mask=mask).edgels[:, 0].max() < 48


def test_results_are_writable_and_outlive_their_pipeline():
    detector = calotype.EdgeDetector()
    edgels = detector.run(scenes.disc()).edgels
    expected = edgels.copy()
    detector.run(scenes.disc(radius=29))
    del detector
    gc.collect()
    assert_array_equal(edgels, expected)
    assert edgels.flags.writeable and not edgels.flags.owndata


def test_a_call_keeps_no_reference_to_its_input():
    image = scenes.disc()
    before = sys.getrefcount(image)
    calotype.edges(image)
    assert sys.getrefcount(image) == before


class Foreign:
    """An array of some other library, with DLPack as it was before 1.0."""

    def __init__(self, array):
        self.array = array

    def __dlpack__(self, stream=None):
        return self.array.__dlpack__()

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()

    def __array_namespace__(self):
        return Foreign

    @staticmethod
    def from_dlpack(source):
        return Foreign(np.from_dlpack(source))


def test_another_librarys_array_gives_its_own_kind():
    edgels = calotype.edges(Foreign(scenes.disc())).edgels
    assert_array_equal(edgels.array, calotype.edges(scenes.disc()).edgels)


@pytest.mark.parametrize(
    ("image", "error"),
    [
        ("photo.png", TypeError),
        (None, TypeError),
        (np.zeros((9, 9), complex), TypeError),
        (np.zeros((9, 9), np.float16), ValueError),
        (np.zeros(9), ValueError),
        (np.zeros(()), ValueError),
        (np.zeros((2,) * 5), ValueError),
    ],
)
def test_bad_arrays_are_refused(image, error):
    with pytest.raises(error):
        calotype.edges(image)
