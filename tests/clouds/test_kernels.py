import importlib
import os
import subprocess
import sys
from pathlib import Path

import pytest
from numba.extending import is_jitted

import pointjury

PACKAGE = Path(pointjury.__file__).parent
PROGRAM = """
from pointjury.kernels import kernel

@kernel
def double(x):
    return 2 * x

print(double(21))
"""


def test_no_kernel_calls_one_of_another_file_whose_changes_numba_would_miss():
    paths = [path for path in PACKAGE.rglob("*.py") if "kernel\n" in path.read_text(encoding="utf-8")]
    assert paths
    for path in paths:
        name = ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__")
        module = vars(importlib.import_module(name))
        for caller in (value for value in module.values() if is_jitted(value) and value.__module__ == name):
            called = [module.get(word) for word in caller.py_func.__code__.co_names]
            assert {other.__module__ for other in called if is_jitted(other)} <= {name}, caller


@pytest.mark.skipif(sys.platform != "linux", reason="XDG_CACHE_HOME names the user's cache on Linux")
@pytest.mark.parametrize("has_home", [True, False])
def test_kernels_run_from_an_install_that_cannot_be_written(tmp_path, has_home):
    (tmp_path / "program.py").write_text(PROGRAM)
    (tmp_path / "__pycache__").touch()  # A file in the folder's place stops even root.
    home = tmp_path / ("home" if has_home else "__pycache__")
    environment = {**os.environ, "XDG_CACHE_HOME": str(home), "PYTHONPATH": str(PACKAGE.parent)}
    environment.pop("NUMBA_CACHE_DIR", None)
    assert subprocess.check_output([sys.executable, tmp_path / "program.py"], env=environment) == b"42\n"
    assert bool(list(tmp_path.rglob("*.nbc"))) == has_home
