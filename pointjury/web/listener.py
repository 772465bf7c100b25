"""Granian, run inside this process on a socket of our own.

Granian's usual worker is a child process, which outlives a killed parent, and its own socket silently shares
a busy port. A worker thread ends with the process, and one is enough, since SQLite has one writer anyway.
"""

import errno
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from flask import Flask
from granian.constants import HTTPModes, Interfaces
from granian.http import HTTP1Settings
from granian.log import LogLevels
from granian.net import SocketHolder
from granian.server import MTServer

from pointjury.errors import PointjuryError
from pointjury.web.questionnaire import MEDIA_SECONDS

THREADS = 32  # Mostly idle: each waits for the disk or for a slow client's request body.
BACKLOG = 4096
BUFFER_BYTES = 64 * 1024  # What each slow download holds in memory, and the longest header.
DRAIN_SECONDS = 2  # For requests under way when the server is stopped.


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=BACKLOG)
    except (OSError, OverflowError, TypeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            message = f"Port {port} is in use on {host}. Stop what uses it, or choose another with --port."
        else:
            message = (
                f"Cannot listen on {host}, port {port}: {error}. "
                "Give --host an address of this machine, and --port a number from 1024 to 65535."
            )
        raise PointjuryError(message) from None


def run_app(
    app: Flask, listener: socket.socket, media: Path, ready: Callable[[], None], *, threads: int = THREADS
) -> None:
    """Serve until SIGINT or SIGTERM. Granian sends the files of `media` without entering Python."""
    _allow_many_connections()
    server = _ThreadServer(
        "pointjury",
        interface=Interfaces.WSGI,
        http=HTTPModes.http1,
        http1_settings=HTTP1Settings(max_buffer_size=BUFFER_BYTES),
        websockets=False,
        blocking_threads=threads,
        backlog=BACKLOG,
        log_level=LogLevels.error,
        static_path_route=["/media"],
        static_path_mount=[media],
        static_path_expires=MEDIA_SECONDS,
    )
    server.listener = listener

    def respond(environ: Any, start_response: Any) -> Any:
        server.active = True
        return app(environ, start_response)

    names = ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")
    before = {number: signal.getsignal(number) for name in names if (number := getattr(signal, name, None))}
    if hangup := getattr(signal, "SIGHUP", None):
        # Granian reloads on a hang-up. A closed terminal should stop the server, except under nohup.
        handler = signal.SIG_IGN if before[hangup] == signal.SIG_IGN else server.signal_handler_interrupt
        server.on_startup(lambda: signal.signal(hangup, handler))
    server.on_startup(ready)
    try:
        server.serve(target_loader=lambda: respond, wrap_loader=False)
    finally:
        for number, earlier in before.items():
            signal.signal(number, earlier)


class _ThreadServer(MTServer):
    listener: socket.socket
    active = False  # Set by every request.

    def _check_gil(self) -> None:
        """Granian keeps worker threads for Pythons without a GIL, since several would contend for it."""

    def _init_shared_socket(self) -> None:
        self.listener.setblocking(False)
        # Connections inherit this. Without it, a reply's body waits 40 ms for its head to be acknowledged.
        self.listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        descriptor = self.listener.detach()
        details = () if sys.platform == "win32" else (False, BACKLOG)
        self._shd = SocketHolder(descriptor, *details)  # type: ignore[call-arg, assignment]

    def _spawn_workers(self, *arguments: Any) -> None:
        """Threads inherit being daemons, which do not keep a stopped server's process alive."""
        starter = threading.Thread(target=super()._spawn_workers, args=arguments, daemon=True)
        starter.start()
        starter.join()

    def _stop_workers(self) -> None:
        """Granian would wait for ever on a participant whose download has stalled."""
        for worker in self.wrks:
            worker.terminate()
            worker.join(DRAIN_SECONDS)
        # Requests of clients that have gone may still be queued, and a native thread that enters a
        # finished interpreter aborts the process.
        deadline, self.active = time.monotonic() + DRAIN_SECONDS, True
        while self.active and time.monotonic() < deadline:
            self.active = False
            time.sleep(0.2)


def _allow_many_connections() -> None:
    """A browser opens six connections, and the usual limit of 1,024 open files would end at 85 people."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = 10_240 if hard == resource.RLIM_INFINITY else min(hard, 65_536)  # The first is macOS's most.
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
