import os
import subprocess

import pytest


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """A folder with the demo's inputs for convolution and for lines."""
    program = os.environ.get("CALOTYPE_PROGRAM") or pytest.skip("CALOTYPE_PROGRAM is not set")
    folder = tmp_path_factory.mktemp("work") / "demo"
    for pipeline in ("edges", "convolve", "lines"):
        subprocess.run([program, "demo", pipeline, "-o", folder, "--quiet"], check=True)
    return folder
