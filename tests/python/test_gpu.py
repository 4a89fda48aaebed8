"""CuPy and PyTorch arrays. Each test skips without its library or a GPU."""

import gc
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import calotype
import scenes

STALL_CYCLES = 100_000_000  # About 50 ms


class Torch:
    def __init__(self):
        self.module = pytest.importorskip("torch")
        self.kind = self.module.Tensor

    def put(self, array):
        return self.module.from_numpy(array).cuda()

    def get(self, array):
        assert isinstance(array, self.kind) and array.is_cuda
        return array.cpu().numpy()

    def new_stream(self):
        return self.module.cuda.Stream()

    def on(self, stream):
        return self.module.cuda.stream(stream)

    def stall(self):
        self.module.cuda._sleep(STALL_CYCLES)

    def is_idle(self, stream):
        return stream.query()


class CuPy:
    def __init__(self):
        self.module = pytest.importorskip("cupy")
        self.kind = self.module.ndarray
        source = """extern "C" __global__ void stall(long long cycles) {
            for (long long start = clock64(); clock64() - start < cycles;) {} }"""
        self.kernel = self.module.RawKernel(source, "stall")

    def put(self, array):
        return self.module.asarray(array)

    def get(self, array):
        assert isinstance(array, self.kind)
        return array.get()

    def new_stream(self):
        return self.module.cuda.Stream(non_blocking=True)

    def on(self, stream):
        return stream

    def stall(self):
        self.kernel((1,), (1,), (np.int64(STALL_CYCLES),))

    def is_idle(self, stream):
        return stream.done


@pytest.fixture(scope="module", params=[CuPy, Torch])
def gpu(request):
    if not calotype.capabilities().gpus:
        pytest.skip("no GPU")
    return request.param()


@pytest.fixture
def copier(gpu):
    """A warm convolver that leaves an image as it is, and never waits for its stream."""
    convolver = calotype.Convolver(np.pad([[1.0]], 1), edge="copy")
    results = [convolver.run(gpu.put(scenes.disc())) for _ in range(4)]
    gpu.stall()
    gpu.get(results[-1].image * 1)
    return convolver


def test_pipelines_keep_arrays_on_the_gpu(gpu):
    def agree(function, images, pick, tolerance, **keywords):
        found = pick(function(*map(gpu.put, images), **keywords))
        assert_allclose(gpu.get(found), pick(function(*images, **keywords)), atol=tolerance)

    pair = scenes.speckles(), scenes.speckles(1.25, 0.5)
    frames = scenes.stars(2.2, 1).image, scenes.stars(1.5, 2).image
    agree(calotype.edges, [scenes.disc()], lambda r: r.contours.closed, 0, contours=True)
    agree(calotype.convolve, pair[:1], lambda r: r.image, 1e-3, kernel=np.ones((3, 5)))
    agree(calotype.subtract, frames, lambda r: r.difference.image, 0.1)
    agree(calotype.clean, scenes.dirty_and_psf(), lambda r: r.restored, 0.02, niter=50)
    agree(calotype.dic, pair, lambda r: r.points[:, :4], 0.01, roi=(32, 32, 96, 96))
    agree(
        calotype.dic, pair, lambda r: calotype.strain(r).points[:, :5], 1e-3, roi=(32, 32, 96, 96)
    )
    field = calotype.dic(*map(gpu.put, pair))
    assert abs(calotype.extension(field, (40, 60, 90, 60)).change) < 0.02
    assert abs(calotype.mean_strain(calotype.strain(field), (40, 40, 90, 90))[2]) < 1e-3
    assert isinstance(calotype.segments(gpu.put(scenes.disc())).ends, np.ndarray)


def test_strided_empty_and_pickled(gpu):
    image = scenes.disc()
    views = [lambda a: a.T[4:, ::2]] + ([lambda a: a[::-1]] if isinstance(gpu, CuPy) else [])
    for view in views:
        found = pickle.loads(pickle.dumps(calotype.edges(view(gpu.put(image)))))
        assert_array_equal(gpu.get(found.edgels), calotype.edges(view(image), device="cuda").edgels)
    assert gpu.get(calotype.edges(gpu.put(0 * image)).edgels).shape == (0, 4)
    with pytest.raises(ValueError, match="cuda:0"):
        calotype.edges(gpu.put(image), device="cpu")


def test_work_queues_in_stream_order_and_the_host_does_not_wait(gpu, copier):
    stream = gpu.new_stream()
    with gpu.on(stream):
        image = gpu.put(scenes.disc())
        gpu.get(image * 3)
        gpu.stall()
        image *= 3
        result = copier.run(image).image
        assert not gpu.is_idle(stream)
        assert_allclose(gpu.get(result), 3 * scenes.disc(), atol=1e-3)


def test_the_default_stream_is_ordered_too(gpu, copier):
    image = gpu.put(scenes.disc())
    gpu.get(image * 3)
    gpu.stall()
    image *= 3
    assert_allclose(gpu.get(copier.run(image).image * 1), 3 * scenes.disc(), atol=1e-3)


def test_a_dropped_result_is_not_reused_while_queued_work_reads_it(gpu, copier):
    zeros = gpu.put(np.zeros((96, 96), np.float32))
    with gpu.on(stream := gpu.new_stream()):
        result = copier.run(gpu.put(scenes.disc())).image
        gpu.get(result * 1)
        gpu.stall()
        late_copy = result * 1
    del result
    with gpu.on(gpu.new_stream()):
        others = [copier.run(zeros) for _ in range(4)]
    with gpu.on(stream):
        assert_allclose(gpu.get(late_copy), scenes.disc(), atol=1e-3)
    del others


def test_a_dropped_input_is_not_reused_while_queued_work_reads_it(gpu, copier):
    zeros = np.zeros((96, 96), np.float32)
    with gpu.on(home := gpu.new_stream()):
        image = gpu.put(scenes.disc())
        gpu.get(image)
    gc.collect()
    with gpu.on(stream := gpu.new_stream()):
        gpu.stall()
        result = copier.run(image).image
    del image
    with gpu.on(home):
        others = [gpu.put(zeros) for _ in range(4)]
    with gpu.on(stream):
        assert_allclose(gpu.get(result), scenes.disc(), atol=1e-3)
    del others


def test_torch_on_the_cpu():
    torch = pytest.importorskip("torch")
    edgels = calotype.edges(torch.from_numpy(scenes.disc()).T).edgels
    assert_array_equal(edgels.numpy(), calotype.edges(scenes.disc().T).edgels)
