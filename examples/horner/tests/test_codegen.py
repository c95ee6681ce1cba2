import os
import pathlib
import subprocess

import pytest

SOURCE = pathlib.Path(__file__).parent.parent / "kernels" / "horner.hip"


def assembly(target):
    flags = ["-x", "hip", "-nogpulib", "-nogpuinc", "--cuda-device-only", "-O3", "-S", "-o", "-"]
    command = [os.environ["HIPCXX"], f"--offload-arch={target}", *flags, SOURCE]
    return subprocess.check_output(command, text=True)


@pytest.mark.parametrize("target", ["gfx90a", "gfx1100"])
def test_horner_is_fused(target):
    assert "fma" in assembly(target)
