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


def test_half_and_extended_floats_are_converted():
    image = scenes.disc().round()
    for kind in (np.float16, np.longdouble):
        assert_array_equal(calotype.edges(image.astype(kind)).edgels, calotype.edges(image).edgels)


def test_what_a_masked_array_hides_is_missing():
    image = np.ones((9, 9), np.int32)
    image[4, 4] = 10**6
    blurred = calotype.convolve(np.ma.masked_greater(image, 10), np.ones((3, 3))).image
    assert np.isnan(blurred[4, 5]) and blurred[2, 2] == pytest.approx(1)

    right = np.arange(96) >= 48
    mask = np.ma.array(np.ones((96, 96)), mask=np.broadcast_to(right, (96, 96)))
    assert calotype.edges(scenes.disc(), mask=mask).edgels[:, 0].max() < 48


def test_a_mask_with_transparency_goes_through_read_mask(tmp_path):
    rgba = np.full((96, 96, 4), 255, np.uint8)
    rgba[:, 48:, 3] = 0
    with pytest.raises(ValueError, match="alpha"):
        calotype.edges(scenes.disc(), mask=rgba)
    np.save(tmp_path / "mask.npy", rgba)
    assert_array_equal(calotype.read_mask(tmp_path / "mask.npy"), rgba[..., 3] > 0)


def test_a_plan_keeps_its_own_kernel_and_psf():
    kernel = calotype.KernelModel.fixed(np.ones((3, 3)))
    convolver = calotype.Convolver(kernel, normalize=False)
    kernel.basis *= 2
    frame = calotype.MaskedImage(np.ones((9, 9)), mask=np.zeros((9, 9), np.int64))
    assert convolver.run(frame).image[4, 4] == 9

    dirty, psf = scenes.dirty_and_psf()
    cycle = calotype.MinorCycle(psf, dirty.shape, niter=3)
    psf[:] = 0
    assert cycle.run(dirty).report.counts["iterations"] == 3


def test_a_mask_may_be_boolean_or_hold_nan():
    mask = np.zeros((96, 96), bool)
    mask[:, :48] = True
    for same in (mask, np.where(mask, 0.5, np.nan)):
        assert 46 < calotype.edges(scenes.disc(), mask=same).edgels[:, 0].max() < 48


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
        (np.zeros(9), ValueError),
        (np.zeros(()), ValueError),
        (np.zeros((2,) * 5), ValueError),
    ],
)
def test_bad_arrays_are_refused(image, error):
    with pytest.raises(error):
        calotype.edges(image)
