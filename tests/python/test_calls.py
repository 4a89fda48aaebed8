"""Errors, threads, signals and processes."""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import calotype
import scenes


def test_failures_are_ordinary_exceptions(tmp_path):
    with pytest.raises(FileNotFoundError):
        calotype.read_image(tmp_path / "absent.png")
    with pytest.raises(ValueError, match="folder"):
        calotype.read_image(tmp_path)
    with pytest.raises(ValueError, match="device"):
        calotype.Context("abacus")
    with pytest.raises(RuntimeError, match="cuda:99"):
        calotype.Context("cuda:99")


def test_arguments_of_the_wrong_kind_are_named():
    dirty, psf = scenes.dirty_and_psf()
    for call, name in [
        (lambda: calotype.edges(dirty, device=0), "device"),
        (lambda: calotype.EdgeDetector(device=0), "device"),
        (lambda: calotype.edges(dirty, threads=None), "threads"),
        (lambda: calotype.clean(dirty, psf, beam=(3, 3, 0)), "beam"),
        (lambda: calotype.strain(dirty), "field"),
    ]:
        with pytest.raises(TypeError, match=f"^{name} must"):
            call()


def test_a_callback_may_make_quick_calls_and_answer_as_numpy_does():
    def progress(_):
        return np.int64(len(calotype.edges(scenes.disc()).edgels)) == 0

    with pytest.raises(RuntimeError, match="cancelled"):
        calotype.edges(scenes.disc(), progress=progress)


@pytest.mark.parametrize("side", [50, 60000])
def test_the_interpreter_exits_quietly_while_a_daemon_thread_calls(side):
    script = f"""
import threading, time, numpy, calotype
def work():
    while True:
        calotype.edges(numpy.broadcast_to(numpy.float32(0), ({side}, {side})))
threading.Thread(target=work, daemon=True).start()
time.sleep(0.1)
"""
    ended = subprocess.run([sys.executable, "-Bc", script], capture_output=True, timeout=60)
    assert (ended.returncode, ended.stderr) == (0, b"")


def test_progress_reports_and_cancels():
    detector = calotype.EdgeDetector()
    fractions = []
    detector.run(scenes.disc(), progress=fractions.append)
    assert fractions == sorted(fractions) and fractions[-1] == 1
    with pytest.raises(RuntimeError, match="cancelled"):
        detector.run(scenes.disc(), progress=lambda _: False)
    with pytest.raises(ZeroDivisionError):
        detector.run(scenes.disc(), progress=lambda _: 1 / 0)
    with pytest.raises(RuntimeError, match="callback"):
        detector.run(scenes.disc(), progress=lambda _: detector.run(scenes.disc()))
    assert len(detector.run(scenes.disc()).edgels) > 0


def test_ctrl_c_from_another_thread_ends_a_long_run():
    """The timer can fire only if the GIL is free. Left alone, this would run for many minutes."""
    image = np.broadcast_to(np.float32(0), (60000, 60000))
    detector = calotype.EdgeDetector(sigma=10)
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
            detector.run(image)
    finally:
        signal.signal(signal.SIGINT, previous)
    assert len(detector.run(scenes.disc()).edgels) > 0


def test_threads_take_turns_at_one_context():
    context = calotype.Context(threads=2)
    shared = calotype.EdgeDetector(device=context)
    images = [scenes.disc(radius=10 + index) for index in range(30)]

    def both(image):
        return [shared.run(image), calotype.edges(image, device=context, progress=lambda _: None)]

    with ThreadPoolExecutor(4) as pool:
        scenes.assert_same(list(pool.map(both, images)), list(map(both, images)))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_plans_anew():
    image = scenes.disc(600, 200)
    detector = calotype.EdgeDetector(threads=2)
    expected = detector.run(image)

    def check():
        scenes.assert_same(detector.run(image), expected)
        scenes.assert_same(calotype.edges(image), expected)
        calotype.trim()

    check()
    child = multiprocessing.get_context("fork").Process(target=check, daemon=True)
    child.start()
    child.join(60)
    assert child.exitcode == 0


def test_the_module_exports_only_its_entry():
    listing = subprocess.check_output(["nm", "-Dj", "--defined-only", calotype._core.__file__])
    assert listing.split() == [b"PyInit__core"]
