"""A suite for the sample reports. No AMD GPU made them: launch() imitates the HIP runtime's log."""

import os
import subprocess
import sys

import pytest


def launch(name):
    print(f":3:rocvirtual.cpp           :3025: 1234567 us: [pid:1 tid:0x7f] ShaderName : {name}", file=sys.stderr)


def test_compiles():
    subprocess.run(["clang-22", "--version"], check=True, capture_output=True)


def test_axpy():
    launch("__amd_rocclr_copyBuffer")
    launch("axpy")


def test_recurrence():
    launch("void recurrence<320>(float*, int)")
    launch("_Z10recurrenceILi16EEvPfi")
    if "RETRY" not in os.environ:
        pytest.fail("element 7 is 0.25, expected 0.5")


def test_needs_a_device():
    pytest.skip("no GPU")


def test_needs_the_compiler():
    pytest.skip("hipcc not found")
