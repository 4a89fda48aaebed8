import dataclasses
import inspect
import subprocess
import sys
import typing
from pathlib import Path

import numpy as np
import pytest

import calotype

ROOT = Path(__file__).resolve().parents[2]


def test_the_stub_is_current():
    written = subprocess.check_output(
        [sys.executable, ROOT / "tools/write_python_stub.py"], text=True
    )
    assert (ROOT / "host/python/calotype/options.pyi").read_text() == written, (
        "PYTHONPATH=build/python python3 tools/write_python_stub.py"
        " > host/python/calotype/options.pyi"
    )


@pytest.mark.parametrize("target", [calotype.edges, calotype.EdgeDetector, calotype.EdgeOptions])
def test_signatures_and_docstrings_have_each_option(target):
    assert inspect.signature(target).parameters["sigma"].default == 2
    assert "sigma : a number from 0.7 to 100, default 2.0" in target.__doc__
    assert "Gaussian scale in pixels" in target.__doc__


def test_values_are_read_as_the_library_reads_them():
    options = calotype.CleanOptions(scales=np.array([0, 4]), niter=np.int64(5), exact=np.True_)
    assert options == calotype.CleanOptions(scales="0,4", niter=5, exact=True)
    assert dataclasses.replace(options, niter=None).niter is None
    assert calotype.Cleaner(options, gain=0.2).options.niter == 5


@pytest.mark.parametrize(
    "keywords",
    [{"sigma": 0}, {"grid": 3}, {"grid": 1.5}, {"method": "x"}, {"maps": 2}],
)
def test_a_bad_value_names_its_option(keywords):
    with pytest.raises(ValueError, match=next(iter(keywords))):
        calotype.EdgeDetector(device="cpu", **keywords)


def test_unknown_options_and_the_wrong_class_are_refused():
    with pytest.raises(TypeError, match="sigmaa"):
        calotype.EdgeDetector(sigmaa=2)
    with pytest.raises(TypeError, match="EdgeOptions"):
        calotype.EdgeDetector(calotype.DicOptions())


def test_none_is_the_default_and_pairs_take_colons():
    assert calotype.SubtractOptions(bad_planes=None) == calotype.SubtractOptions()
    assert calotype.SubtractOptions(basis=[(0.7, 4), (1.5, 2)]).basis == "0.7:4,1.5:2"
    assert len(calotype.KernelModel.gaussians(15, [1, (2, 3, 45)]).basis) == 2


def test_annotations_resolve():
    assert typing.get_type_hints(calotype.edges)["return"] is calotype.Edges
