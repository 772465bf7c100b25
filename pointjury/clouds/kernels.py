"""Numba kernels that start in milliseconds.

Even with a warm cache, Numba takes most of a second to import itself and load a function, which is longer
than measuring a cloud. So a kernel is compiled by Numba once, kept as plain machine code, and from then on
loaded by llvmlite and called through ctypes, which releases the GIL.

The price is that a kernel cannot use Numba's runtime. It takes C-contiguous arrays, numbers and tuples of
them, allocates nothing, raises nothing, and returns a number or None.
"""

import ctypes
import hashlib
import inspect
import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache, cached_property, update_wrapper
from pathlib import Path
from typing import Any, TypeVar

import llvmlite
import llvmlite.binding as llvm
import numpy as np
from platformdirs import user_cache_dir

from pointjury.files import replacing

T = TypeVar("T")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
CHUNK = 1 << 15
NUMBER_TYPES: dict[Any, Any] = {int: ctypes.c_int64, float: ctypes.c_double}

_loading = threading.Lock()


class Kernel:
    """Decorates a function in Numba's subset of Python. Kernels may call each other, and are inlined."""

    def __init__(self, function: Callable[..., Any]) -> None:
        update_wrapper(self, function)
        self._function = function
        self._result = NUMBER_TYPES.get(function.__annotations__.get("return"))
        self._loaded: dict[str, Any] = {}

    def __call__(self, *arguments: Any) -> Any:
        signature = _signature(arguments)
        if signature not in self._loaded:
            with _loading:
                self._loaded[signature] = self._loaded.get(signature) or self._load(signature, arguments)
        result, error = (self._result or ctypes.c_void_p)(), ctypes.c_void_p()
        # Numba's calling convention: where to put the result, where to put an exception, then the arguments.
        call, _ = self._loaded[signature]
        if call(ctypes.byref(result), ctypes.byref(error), *_flatten(arguments)) > 0:
            raise RuntimeError(f"the kernel {self._function.__name__} raised an exception")
        return result.value if self._result else None

    @cached_property
    def _dispatcher(self) -> Any:
        import numba

        jit: Any = numba.njit
        options = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
        return jit(self._function, error_model="numpy", forceinline=True, **options)

    @property
    def _numba_type_(self) -> Any:
        """Lets Numba compile a call from another kernel."""
        return self._dispatcher._numba_type_

    def _load(self, signature: str, arguments: tuple[Any, ...]) -> tuple[Any, Any]:
        folder = Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_dir("pointjury"))
        key = hashlib.sha256(f"{_host()}{signature}{self._sources()}".encode()).hexdigest()[:24]
        path = folder / "kernels" / f"{self._function.__name__}-{key}.bin"
        stored = b""
        with suppress(OSError):
            stored = path.read_bytes()
        code = stored[32:]
        if hashlib.sha256(code).digest() != stored[:32]:
            code = self._compile(arguments)
            with suppress(OSError), replacing(path) as partial:  # A read-only home only costs time.
                partial.write_bytes(hashlib.sha256(code).digest() + code)
        engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _target_machine())
        engine.add_object_file(llvm.ObjectFileRef.from_data(code))
        engine.finalize_object()
        # The engine owns the code, so it is kept beside the function.
        return ctypes.CFUNCTYPE(ctypes.c_int32)(engine.get_function_address("kernel")), engine

    def _sources(self) -> list[str]:
        """Digests of all that is compiled in: this file, the kernel's, and those of the kernels it calls."""
        digests = [_digest(__file__), _digest(inspect.getfile(self._function))]
        for name in self._function.__code__.co_names:
            value = self._function.__globals__.get(name)
            if isinstance(value, Kernel):
                digests += value._sources()
            elif isinstance(value, int | float):
                digests.append(repr(value))
        return digests

    def _compile(self, arguments: tuple[Any, ...]) -> bytes:
        import numba

        types = tuple(numba.typeof(argument) for argument in arguments)
        self._dispatcher.compile(types)
        compiled = self._dispatcher.overloads[types]
        module = llvm.parse_assembly(compiled.library.get_llvm_str())
        for function in module.functions:
            if function.is_declaration and not function.name.startswith("llvm."):
                raise TypeError(f"the kernel {self._function.__name__} needs {function.name} from outside")
        module.get_function(compiled.fndesc.llvm_func_name).name = "kernel"
        return bytes(_target_machine().emit_object(module))


def in_chunks(work: Callable[[slice], T], count: int) -> list[T]:
    """Call `work` on consecutive slices of range(count), on all cores. The slices depend on `count` alone."""
    chunks = [slice(start, min(start + CHUNK, count)) for start in range(0, count, CHUNK)]
    if len(chunks) < 2:
        return [work(chunk) for chunk in chunks]
    with ThreadPoolExecutor(CORES) as pool:
        return list(pool.map(work, chunks))


def _signature(value: Any) -> str:
    if isinstance(value, tuple):
        return f"({','.join(map(_signature, value))})"
    if isinstance(value, np.ndarray) and value.flags.c_contiguous and value.flags.aligned:
        return f"{value.dtype.str}[{value.ndim}]"
    if type(value) in (int, float):
        return type(value).__name__
    raise TypeError(f"a kernel takes contiguous arrays, ints and floats, not this {type(value).__name__}")


def _flatten(value: Any) -> Iterator[Any]:
    if isinstance(value, tuple):
        for item in value:
            yield from _flatten(item)
    elif isinstance(value, np.ndarray):
        # Numba's array structure. Its first two members, the owners of the memory, are not needed.
        members = (0, 0, value.size, value.itemsize, value.ctypes.data, *value.shape, *value.strides)
        yield from map(ctypes.c_ssize_t, members)
    else:
        yield NUMBER_TYPES[type(value)](value)


@cache
def _digest(path: str) -> str:
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()


@cache
def _host() -> tuple[str, str, str, str]:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    features = llvm.get_host_cpu_features().flatten()
    return llvm.get_process_triple(), llvm.get_host_cpu_name(), features, llvmlite.__version__


def _target_machine() -> Any:
    triple, cpu, features, _ = _host()
    target = llvm.Target.from_triple(triple)
    relocation = "static" if target.name.startswith("x86") else "default"
    return target.create_target_machine(cpu, features, opt=3, reloc=relocation, jit=True)
