import os
import subprocess
import sys

import numpy as np
import pytest

from pointjury.clouds.duplicates import _group

PROGRAM = """
import sys
import numpy as np
from pointjury.clouds.kernels import Kernel
from other import scale

@Kernel
def total(values, start) -> float:
    for value in values:
        start += scale(value)
    return start

print(total(np.arange(4.0), 0.5), "numba" in sys.modules)
"""
OTHER = "from pointjury.clouds.kernels import Kernel\n@Kernel\ndef scale(x):\n    return {} * x\n"


def test_machine_code_is_reused_until_it_is_stale_or_damaged(tmp_path):
    def run():
        environment = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path), "PYTHONDONTWRITEBYTECODE": "1"}
        return subprocess.check_output([sys.executable, tmp_path / "program.py"], env=environment).split()

    (tmp_path / "program.py").write_text(PROGRAM)
    (tmp_path / "other.py").write_text(OTHER.format(2))
    assert run() == [b"12.5", b"True"]
    assert run() == [b"12.5", b"False"]
    (stored,) = (tmp_path / "kernels").iterdir()
    stored.write_bytes(stored.read_bytes()[:-40])
    assert run() == [b"12.5", b"True"]
    (tmp_path / "other.py").write_text(OTHER.format(3))
    assert run() == [b"18.5", b"True"]


def test_a_strided_array_is_refused_rather_than_misread():
    slots = np.zeros(16, np.uint32)
    with pytest.raises(TypeError, match="contiguous"):
        _group(np.zeros((4, 6), np.uint32)[:, ::2], slots, slots, slots)
