"""Runs each snippet of docs/python.md, in order, as one script."""

import importlib.util
import re
import subprocess
import sys
from pathlib import Path

import pytest

import calotype

PAGE = Path(__file__).resolve().parents[2] / "docs/python.md"
SNIPPETS = re.findall(r"^```python\n(.*?)^```$", PAGE.read_text(), re.MULTILINE | re.DOTALL)
ON_GPU = [snippet for snippet in SNIPPETS if "import torch" in snippet]


def test_snippets_on_the_cpu(demo):
    pytest.importorskip("distributed")
    script = "\n".join(snippet for snippet in SNIPPETS if snippet not in ON_GPU)
    subprocess.run([sys.executable, "-c", script], cwd=demo.parent, check=True)


def test_snippets_on_the_gpu():
    if not (importlib.util.find_spec("torch") and calotype.capabilities().gpus):
        pytest.skip("needs PyTorch and a GPU")
    exec("\n".join(ON_GPU), {"calotype": calotype})
