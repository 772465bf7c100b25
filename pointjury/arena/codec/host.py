"""A child process of the arena, in which codecs run. It is small, so that it adds little to their memory.

Requests and replies are pickles on its standard streams. When its input closes, because the arena has
ended or was killed, it ends everything that it started.
"""

import contextlib
import ctypes
import faulthandler
import math
import os
import pickle
import queue
import re
import shutil
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any

import psutil

PR_SET_CHILD_SUBREAPER = 36
SAMPLE_SECONDS = 0.25
GRACE_SECONDS = 10

_codecs: dict[bytes, Any] = {}


def end_descendants(process: psutil.Process) -> None:
    """Kill everything below `process`, again and again, since a child may fork while it is being listed."""
    for _ in range(100):
        alive = False
        with contextlib.suppress(psutil.NoSuchProcess):
            for child in process.children(recursive=True):
                with contextlib.suppress(psutil.Error):
                    alive |= child.status() != psutil.STATUS_ZOMBIE
                    child.kill()
        if not alive:
            return
        time.sleep(0.01)


def run_command(argv: list[str], folder: str, env: dict[str, str]) -> tuple[None, float, float, int]:
    """Like `run_method`. Windows does not tell the CPU time of a command that has ended."""
    with _sampling(own=False) as peaks:
        start = time.perf_counter()
        child = subprocess.Popen(argv, cwd=folder, env=os.environ | env, stdin=subprocess.DEVNULL)
        if sys.platform == "win32":
            child.wait()
            cpu_seconds = math.nan
        else:
            _, status, usage = os.wait4(child.pid, 0)
            child.returncode = os.waitstatus_to_exitcode(status)
            cpu_seconds = usage.ru_utime + usage.ru_stime
            peaks.append(usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024))
        seconds = time.perf_counter() - start
    _end_stragglers()
    if child.returncode:
        raise ChildProcessError(describe_exit(child.returncode))
    return None, seconds, cpu_seconds, max(peaks)


def run_method(pickled: bytes, method: str, argument: Any, parameter: Any) -> tuple[Any, float, float, int]:
    """The result, the seconds by the clock and of CPU time, and the peak memory in bytes."""
    if pickled not in _codecs:
        _codecs[pickled] = pickle.loads(pickled)
    codec = _codecs[pickled]
    codec.load(parameter)
    with contextlib.suppress(OSError):
        Path("/proc/self/clear_refs").write_text("5")  # Linux then forgets the earlier peak.
    with _sampling(own=True) as peaks:
        start, cpu_start = time.perf_counter(), _cpu_time()
        result = getattr(codec, method)(argument, parameter)
        seconds, cpu_seconds = time.perf_counter() - start, _cpu_time() - cpu_start
    peaks.append(psutil.Process().memory_info().rss)
    with contextlib.suppress(OSError):
        status = Path("/proc/self/status").read_text()
        peaks += [int(kilobytes) * 1024 for kilobytes in re.findall(r"VmHWM:\s*(\d+)", status)]
    return result, seconds, cpu_seconds, max(peaks)


TASKS: dict[str, Callable[..., Any]] = {"run_command": run_command, "run_method": run_method}


def describe_exit(code: int) -> str:
    return f"crashed ({signal.strsignal(-code)})" if code < 0 else f"ended with exit code {code}"


def _cpu_time() -> float:
    """Of this process, and of any programs that a Python codec has run."""
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


@contextlib.contextmanager
def _sampling(*, own: bool) -> Iterator[list[int]]:
    """Sample the memory of all descendants together. The system's own figure covers only the largest."""
    peaks, finished, host = [0], threading.Event(), psutil.Process()

    def sample() -> None:
        while not finished.wait(SAMPLE_SECONDS):
            with contextlib.suppress(psutil.Error):
                members = host.children(recursive=True) + ([host] if own else [])
                peaks[0] = max(peaks[0], sum(member.memory_info().rss for member in members))

    threading.Thread(target=sample, daemon=True).start()
    try:
        yield peaks
    finally:
        finished.set()


def _end_stragglers() -> None:
    """Orphans become this process's children, so having no child is quick proof that nothing is left."""
    if sys.platform == "linux":
        with contextlib.suppress(ChildProcessError):
            while True:
                if os.waitpid(-1, os.WNOHANG)[0] == 0:
                    end_descendants(psutil.Process())


def _listen(stream: IO[bytes], requests: queue.SimpleQueue[Any], scratch: str) -> None:
    try:
        while True:
            requests.put(pickle.load(stream))
    finally:
        end_descendants(psutil.Process())
        shutil.rmtree(scratch, ignore_errors=True)
        os._exit(0)


def main(scratch: str, *module_path: str) -> None:
    sys.path[:0] = module_path
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    incoming, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    requests: queue.SimpleQueue[Any] = queue.SimpleQueue()
    listener = threading.Thread(target=_listen, args=(incoming, requests, scratch))
    listener.start()
    faulthandler.enable()
    while True:
        task, arguments, log, time_limit = requests.get()
        # A codec that hangs while holding Python's lock stops the listener too. This watchdog needs no lock.
        faulthandler.dump_traceback_later(time_limit + GRACE_SECONDS, exit=True)
        try:
            with Path(log).open("ab") as stream:
                os.dup2(stream.fileno(), 1)
                os.dup2(stream.fileno(), 2)
            reply = pickle.dumps((TASKS[task](*arguments), None), pickle.HIGHEST_PROTOCOL)
        except ChildProcessError as error:
            reply = pickle.dumps((None, str(error)))
        except Exception as error:
            traceback.print_exc()
            reply = pickle.dumps((None, f"failed ({str(error).rstrip('.') or type(error).__name__})"))
        faulthandler.cancel_dump_traceback_later()
        del arguments
        try:
            replies.write(reply)
            replies.flush()
        except OSError:
            listener.join()


if __name__ == "__main__":
    main(*sys.argv[1:])
