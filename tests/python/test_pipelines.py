import dataclasses

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import calotype
import scenes


def test_edges_lie_on_the_disc():
    found = calotype.edges(scenes.disc(), sigma=1.5)
    assert found.edgels.shape == (found.report.counts["edgels"], 4)
    assert_allclose(np.hypot(*(found.edgels[:, :2] - 48).T), 30, atol=0.1)
    assert (found.contours, found.curvelets, found.maps) == (None, None, None)


def test_edges_give_what_the_options_ask_for():
    detector = calotype.EdgeDetector(contours=True, curvelets=True, maps=True, precision="double")
    found = detector.run(scenes.disc()[:, :90])
    assert (found.width, found.height, found.edgels.dtype) == (90, 96, np.float64)
    assert found.contours.closed.tolist() == [1]
    assert found.contours.starts.tolist() == [0, len(found.contours.members)]
    assert found.curvelets.fits.shape[1] == 10
    assert_allclose(np.hypot(found.maps.gradient_x, found.maps.gradient_y), found.maps.magnitude)
    assert detector.group(found.edgels, 90, 96).contours.closed.tolist() == [1]


def test_a_blank_image_has_an_empty_list():
    found = calotype.edges(np.zeros((20, 20)), contours=True)
    assert found.edgels.shape == (0, 4)
    assert len(found.contours.members) == 0


def test_convolution_follows_the_formula():
    image = scenes.speckles()
    mask = np.zeros(image.shape, np.uint16)
    mask[50, 60] = 4
    frame = calotype.MaskedImage(image, np.ones_like(image), mask, 7, 9, {"HOT": 2})
    result = calotype.convolve(frame, [[0, 1, 3]], normalize=False)
    assert_allclose(result.image[:, 1:-1], image[:, 1:-1] + 3 * image[:, 2:], rtol=1e-5)
    assert_allclose(result.variance[:, 1:-1], 10, rtol=1e-5)
    assert result.mask[50, 58:62].tolist() == [0, 4, 4, 0]
    assert (result.x0, result.y0, result.planes["HOT"]) == (7, 9, 2)


def test_a_kernel_varies_with_position():
    kernel = calotype.KernelModel(np.ones((1, 1, 3)), [[1, 2, 3]], calotype.SpatialTerms(1))
    assert_allclose(kernel.at(10, 100), [[321] * 3])
    result = calotype.convolve(np.ones((8, 8)), kernel, normalize=False)
    assert result.image[2, 4] == pytest.approx(3 * 15)
    assert calotype.KernelModel.alard_lupton(9, "1:1").basis.shape == (3, 9, 9)


def test_subtraction_leaves_the_transient_and_a_kernel_that_matches():
    template = scenes.stars(1.5, 2)
    result = calotype.subtract(scenes.stars(2.2, 1, transient=3000), template, keep_matched=True)
    difference = np.nan_to_num(result.difference.image)
    assert_allclose(np.unravel_index(difference.argmax(), difference.shape), (140, 100), atol=1)
    assert any(stamp.status == "used" for stamp in result.fit.stamps)
    matched = calotype.convolve(template, result.fit.kernel, normalize=False).image
    assert_allclose(matched[40:-40, 40:-40], result.matched[40:-40, 40:-40], atol=2)


def test_clean_finds_the_sources():
    dirty, psf = scenes.dirty_and_psf()
    result = calotype.clean(dirty, psf, method="hogbom", threshold=1e-3)
    assert_allclose(result.components, [[44, 12, 0, 1], [20, 30, 0, 2]], atol=2e-3)
    assert result.stop == "threshold"
    assert result.beam.major == pytest.approx(2 * 2.355, rel=0.01)
    assert_allclose(result.restored, dirty, atol=0.01)


def test_joined_channels_and_minor_cycles():
    dirty, psf = scenes.dirty_and_psf()
    options = calotype.CleanOptions(method="hogbom", threshold=1e-3)
    channels = [calotype.CleanInput(gain * dirty, psf) for gain in (1, 3)]
    joined = calotype.Cleaner(options).run_joined(channels)
    assert_allclose([one.model.sum() for one in joined], [3, 9], atol=0.01)

    cycle = calotype.MinorCycle(psf, (64, 60), options, mgain=0.5)
    first = cycle.run(dirty[:, :60])
    assert first.wants_major_cycle
    assert cycle.run(first.residual, model=first.model).model.sum() > first.model.sum()


def test_correlation_and_strain_of_a_shift():
    field = calotype.dic(scenes.speckles(), scenes.speckles(1.25, -0.5), roi=(32, 40, 96, 88))
    assert field.grid == calotype.DicGrid(32, 40, 8, 9, 7)
    assert {calotype.DIC_STATUSES[code] for code in field.status} == {"ok"}
    assert_allclose(field.points[:, 2:4] - [1.25, -0.5], 0, atol=0.01)
    assert np.nanmax(abs(calotype.strain(field).points[:, 2:5])) < 1e-3


def test_gauges_read_a_known_stretch():
    field = calotype.dic(scenes.speckles(), scenes.speckles())
    field.points = np.asfortranarray(field.points)
    field.points[:, 2] = 0.02 * field.points[:, 0]
    field.points[:, 4] = 0.02
    reading = calotype.extension(field, (41, 60, 91, 60))
    assert_allclose(dataclasses.astuple(reading), [51, 1, 0.02], atol=1e-3)
    mean = calotype.mean_strain(calotype.strain(field, measure="small"), (40, 40, 90, 80))
    assert_allclose(mean[:5], [65, 60, 0.02, 0, 0], atol=1e-4)
    with pytest.raises(ValueError, match="n u8 statuses"):
        calotype.extension(dataclasses.replace(field, status=field.status[1:]), (41, 60, 91, 60))


def test_a_minor_cycle_takes_its_own_kernels():
    _, psf = scenes.dirty_and_psf()
    box = np.full((5, 5), 1 / 25)
    dirty = 2 * calotype.convolve(psf, box, edge="replicate").image
    result = calotype.MinorCycle(psf, dirty.shape, kernels=[box], threshold=1e-3).run(dirty)
    assert np.count_nonzero(result.model > 1e-3) == 25
    with pytest.raises(ValueError, match="mirror images"):
        calotype.MinorCycle(psf, dirty.shape, kernels=[np.triu(box)], device="cpu")
    assert_allclose(result.model.max(), 2 / 25, rtol=0.02)


def test_strain_takes_a_strided_field():
    field = calotype.dic(scenes.speckles(), scenes.speckles(1.25, -0.5))
    expected = calotype.strain(field).points
    field.points = np.asfortranarray(field.points)
    field.status = np.repeat(field.status, 2)[::2]
    assert_array_equal(calotype.strain(field).points, expected)


def test_a_series_of_listed_points():
    correlator = calotype.Correlator(order=2)
    with pytest.raises(ValueError, match="start"):
        correlator.run(scenes.speckles())
    correlator.start(scenes.speckles(), points=[[60.5, 64.0]])
    correlator.skip(scenes.speckles(1))
    field = correlator.run(scenes.speckles(2))
    assert (field.grid, field.curvatures.shape) == (None, (1, 6))
    assert field.points[0, 2] == pytest.approx(2, abs=0.01)


def test_tracking_each_shape():
    shapes = [
        calotype.Rectangle(20, 20, 100, 60, columns=2),
        calotype.Annulus(64, 64, 5, 30),
        calotype.Polygon([(30, 70), (100, 70), (60, 110)]),
    ]
    tracker = calotype.Tracker(model="uv")
    tracker.start(scenes.speckles(), shapes)
    sectors = tracker.run(scenes.speckles(2, 1)).sectors
    assert [sector.status for sector in sectors] == ["ok"] * 4
    assert_allclose([sector.parameters[:2] for sector in sectors], [[2, 1]] * 4, atol=0.02)
    before, after = tracker.points(2)
    assert_allclose(after - before - [2, 1], 0, atol=0.02)


def test_lines_from_segments():
    model, segments, ends = scenes.sticks()
    result = calotype.lines(model, segments=segments)
    assert len(result.pieces) > 0.8 * len(ends)
    for piece, line in zip(result.pieces, result.piece_lines, strict=True):
        stick = ends[result.supports[result.supports[:, 0] == line][0, 2]]
        assert abs(piece.reshape(2, 3).mean(0) - stick.mean(0)).max() < 0.02


def test_segments_of_files_and_of_arrays_agree(demo):
    model = calotype.read_model(demo / "lines/model")
    path = demo / "lines/images" / model.images[0].name
    image = calotype.read_image(path)
    from_file, from_array = calotype.SegmentDetector().run_all([path, image])
    assert from_file.report.counts["segments"] == len(from_file.ends) > 20
    assert_array_equal(from_file.ends, from_array.ends)
    assert_array_equal(from_file.ends, calotype.segments(image).ends)


def test_fits_files(demo):
    path = demo / "convolve/science.fits"
    frame = calotype.read_exposure(path)
    assert frame.variance.shape == frame.image.shape
    assert_array_equal(frame.image, calotype.read_image(path))
    with pytest.raises((ValueError, OSError), match=r"science\.fits"):
        calotype.read_kernel_model(path)


def test_records_that_do_not_fit_together_are_refused():
    image = scenes.speckles()
    with pytest.raises(TypeError, match=r"x0 cannot be 1\.5"):
        calotype.track(image, [image], calotype.Rectangle(1.5, 20, 60, 60))
    field = calotype.dic(image, image)
    for change in ({"status": field.status[:3]}, {"grid": calotype.DicGrid(0, 0, 8, 900, 900)}):
        with pytest.raises(ValueError):
            calotype.strain(dataclasses.replace(field, **change))
    with pytest.raises(ValueError):
        calotype.convolve(image, calotype.KernelModel(np.ones((1, 3, 3)), [[1, 2]]))
    model, segments, _ = scenes.sticks()
    with pytest.raises(ValueError):
        calotype.lines(model, segments=segments[1:])
    model.images[0].camera = 7
    with pytest.raises(ValueError):
        calotype.lines(model, segments=segments)


def test_strided_segments_give_the_same_lines():
    model, segments, _ = scenes.sticks()
    scenes.assert_same(
        calotype.lines(model, segments=map(np.asfortranarray, segments)),
        calotype.lines(model, segments=segments),
    )


def test_subtraction_takes_padding_as_the_program_does():
    science, template = scenes.stars(2.2, 1), scenes.stars(1.5, 2)
    science.image[:, :40] = 0
    result = calotype.subtract(science, template, bad_planes="BADD")
    assert any("pixels of padding" in warning for warning in result.report.warnings)
    assert np.isnan(result.difference.image[:, :40]).all()
    assert "The mask has no plane BADD." in result.report.warnings
    science.image[:, :40] = np.nan
    expected = calotype.subtract(science, template, bad_planes="BADD")
    assert_array_equal(result.difference.image, expected.difference.image)


def test_readers_check_their_arguments(demo):
    with pytest.raises(ValueError, match="gain"):
        calotype.read_exposure(demo / "convolve/science.fits", gain=-1)
    with pytest.raises(ValueError, match="none is number 1"):
        calotype.read_image(demo / "edges/discs.png", 1)
