"""Compiled loops."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])


def kernel(function: F) -> F:
    """Compile a function with Numba on its first call. It releases the GIL, and checks no bounds.

    Numba keeps the machine code beside the source or, where that is read-only, in the user's cache folder.
    It notices changes only to the kernel's own file, so a kernel must call no kernel of another file.
    """
    return _compiled(function)


def summing_kernel(function: F) -> F:
    """A kernel whose sums may be reordered, so that they vectorise. Last digits then differ by processor."""
    return _compiled(function, fastmath={"reassoc", "contract", "nsz"})


def _compiled(function: F, **options: Any) -> F:
    from numba import njit

    options |= {"nogil": True, "error_model": "numpy", "forceinline": True}
    try:
        return cast(F, njit(cache=True, **options)(function))
    except RuntimeError:  # No folder can be written, which only costs time.
        return cast(F, njit(**options)(function))
