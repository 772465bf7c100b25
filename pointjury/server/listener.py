"""The HTTP server: aiohttp holds the connections and sends the media, and threads run the Flask app.

A thread is taken only once a request has arrived whole, and is free before its reply is sent. So no slow or
stalled client can delay another's answer. It is all one process, which leaves nothing behind when killed.
"""

import asyncio
import errno
import io
import logging
import socket
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from aiohttp import web
from flask import Flask
from werkzeug.test import run_wsgi_app

from pointjury import limits
from pointjury.errors import PointjuryError
from pointjury.web.questionnaire import MEDIA_SECONDS

THREADS = 32  # Mostly idle: each waits for the disk.
BACKLOG = 4096
HEADER_BYTES = 64 * 1024  # Browsers send the cookies of every port of a host.
DRAIN_SECONDS = 1  # For requests under way when the server is stopped.
POLL_SECONDS = 0.1

# aiohttp logs each broken request with the address that sent it, and participants are promised otherwise.
SILENT = logging.getLogger(__name__)
SILENT.setLevel(logging.CRITICAL)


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
    app: Flask, listener: socket.socket, media: Path, ready: Callable[[], None], stop: threading.Event
) -> None:
    """Serve `app`, and the files of `media`, until `stop` is set. `ready` is called once it has begun."""
    _allow_many_connections()
    # The event loop gets a thread of its own, since a notebook's main thread already runs one.
    with ThreadPoolExecutor(1 + THREADS) as pool:
        serving = pool.submit(asyncio.run, _serve(_routes(app, media, pool), listener, stop))
        try:
            ready()
            while not serving.done():
                wait([serving], POLL_SECONDS)  # Windows delivers no signal during an endless wait.
        finally:
            stop.set()
        serving.result()


async def _serve(routes: web.Application, listener: socket.socket, stop: threading.Event) -> None:
    runner = web.AppRunner(
        routes,
        access_log=None,
        logger=SILENT,
        shutdown_timeout=DRAIN_SECONDS,
        max_field_size=HEADER_BYTES,
        auto_decompress=False,
    )
    await runner.setup()
    try:
        await web.SockSite(runner, listener, backlog=BACKLOG).start()
        while not stop.is_set():
            await asyncio.sleep(POLL_SECONDS)
    finally:
        await runner.cleanup()


def _routes(app: Flask, media: Path, pool: ThreadPoolExecutor) -> web.Application:
    async def send_media(request: web.Request) -> web.StreamResponse:
        path = media / request.match_info["name"]
        if not path.is_file():
            raise web.HTTPNotFound
        return web.FileResponse(path, headers={"Cache-Control": f"public, max-age={MEDIA_SECONDS}"})

    async def call_flask(request: web.Request) -> web.StreamResponse:
        try:  # One byte too many is enough for the app to refuse it.
            body = await request.content.readexactly(limits.REQUEST_BYTES + 1)
        except asyncio.IncompleteReadError as whole:
            body = whole.partial
        chunks, status, headers = await asyncio.get_running_loop().run_in_executor(
            pool, lambda: run_wsgi_app(app, _environ(request, body), buffered=True)
        )
        return web.Response(body=b"".join(chunks), status=int(status[:3]), headers=headers.to_wsgi_list())

    routes = web.Application()
    routes.router.add_get(r"/media/{name:\w[\w.-]*}", send_media)
    routes.router.add_route("*", "/{path:.*}", call_flask)
    return routes


def _environ(request: web.Request, body: bytes) -> dict[str, Any]:
    """The request as PEP 3333 describes it. The client's address is left out, so nothing can record it."""
    headers = {
        "HTTP_" + name.decode("latin-1").upper().replace("-", "_"): value.decode("latin-1")
        for name, value in request.raw_headers
    }
    headers.pop("HTTP_TRANSFER_ENCODING", None)  # The body has been put together already.
    return headers | {
        "REQUEST_METHOD": request.method,
        "PATH_INFO": unquote(request.rel_url.raw_path, "latin-1"),
        "QUERY_STRING": request.rel_url.raw_query_string,
        "CONTENT_TYPE": request.headers.get("Content-Type", ""),
        "CONTENT_LENGTH": str(len(body)),
        "SERVER_NAME": "localhost",
        "SERVER_PORT": "80",
        "SERVER_PROTOCOL": "HTTP/1.1",
        "wsgi.url_scheme": "http",
        "wsgi.input": io.BytesIO(body),
        "wsgi.errors": sys.stderr,
    }


def _allow_many_connections() -> None:
    """A browser opens six connections, and the usual limit of 1,024 open files would end at 85 people."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = 10_240 if hard == resource.RLIM_INFINITY else min(hard, 65_536)  # The first is macOS's most.
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
