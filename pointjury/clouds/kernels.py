"""Compiled loops, and running them on all cores."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar, cast

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
CHUNK = 1 << 15


def kernel(function: F) -> F:
    """Compile a function with Numba on its first call. It releases the GIL, and checks no bounds.

    Numba keeps the machine code beside the source or, where that is read-only, in the user's cache folder.
    It notices changes only to the kernel's own file, so a kernel must call no kernel of another file.
    """
    from numba import njit

    options: dict[str, Any] = {"nogil": True, "error_model": "numpy", "forceinline": True}
    try:
        return cast(F, njit(cache=True, **options)(function))
    except RuntimeError:  # No folder can be written, which only costs time.
        return cast(F, njit(**options)(function))


def in_chunks(work: Callable[[slice], T], count: int, size: int = CHUNK) -> list[T]:
    """Call `work` on consecutive slices of range(count), on all cores.

    The slices do not depend on the number of cores, so neither does a sum of the results.
    """
    chunks = [slice(start, min(start + size, count)) for start in range(0, count, size)]
    if len(chunks) < 2:
        return [work(chunk) for chunk in chunks]
    with ThreadPoolExecutor(CORES) as pool:
        return list(pool.map(work, chunks))
