"""Compiled loops, and running them on all cores."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

T = TypeVar("T")
Kernel = Callable[..., Any]  # Numba types its arguments by their values, and not as they are annotated.

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
CHUNK = 1 << 15
OPTIONS = {"error_model": "numpy", "forceinline": True}


def kernel(function: Kernel) -> Kernel:
    """Compile a function with Numba on its first call. It releases the GIL, and checks no bounds.

    Numba keeps the machine code beside the source or, where that is read-only, in the user's cache folder.
    It notices changes only to the kernel's own file, so a kernel must call no kernel of another file.
    After moving a NamedTuple that kernels take, delete the `*.nbi` files, which still name its old module.
    """
    return _compiled(function)


def summing_kernel(function: Kernel) -> Kernel:
    """A kernel whose sums may be reordered, so that they vectorise. Last digits then differ by processor."""
    return _compiled(function, fastmath={"reassoc", "contract", "nsz"})


def inner_kernel(function: Kernel) -> Kernel:
    """A function that only kernels call. It compiles sooner than a kernel, having no entry from Python."""
    from numba.extending import register_jitable

    return register_jitable(**OPTIONS)(function)


def _compiled(function: Kernel, **options: Any) -> Kernel:
    from numba import njit

    options |= OPTIONS | {"nogil": True}
    try:
        return njit(cache=True, **options)(function)
    except RuntimeError:  # No folder can be written, which only costs time.
        return njit(**options)(function)


def in_chunks(work: Callable[[slice], T], count: int, size: int = CHUNK) -> list[T]:
    """Call `work` on consecutive slices of range(count), on all cores.

    The slices do not depend on the number of cores, so neither does a sum of the results.
    """
    chunks = [slice(start, min(start + size, count)) for start in range(0, count, size)]
    if len(chunks) < 2:
        return [work(chunk) for chunk in chunks]
    with ThreadPoolExecutor(CORES) as pool:
        return list(pool.map(work, chunks))
