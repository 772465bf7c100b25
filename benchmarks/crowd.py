"""Simulated browsers on loopback. They are light, since they share the machine with the server."""

import asyncio
import json
import re
import socket
import time
from typing import Any

CHUNK = 1 << 20


class Browser:
    """One kept-alive connection and one cookie."""

    def __init__(self, port: int) -> None:
        self.port, self.cookie = port, ""
        self.downloaded = 0

    async def connect(self, window: int = 0) -> "Browser":
        """A small `window` makes the server wait for this side, as a slow line does."""
        line = socket.socket()
        if window:
            line.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, window)
        line.setblocking(False)
        await asyncio.get_running_loop().sock_connect(line, ("127.0.0.1", self.port))
        self.reader, self.writer = await asyncio.open_connection(sock=line, limit=window or CHUNK)
        return self

    def request(self, path: str, body: Any = None) -> bytes:
        data = "" if body is None else json.dumps(body)
        return (
            f"{'POST' if data else 'GET'} /{path} HTTP/1.1\r\nHost: localhost\r\nCookie: {self.cookie}\r\n"
            f"Content-Type: application/json\r\nContent-Length: {len(data)}\r\n\r\n{data}"
        ).encode()

    async def send(self, request: bytes, *, keep: bool = True) -> bytes:
        """The reply's body. Any status but 200 is an error."""
        self.writer.write(request)
        head = await self.reader.readuntil(b"\r\n\r\n")
        if not head.startswith(b"HTTP/1.1 200"):
            raise ConnectionError(head.partition(b"\r\n")[0].decode())
        if cookie := re.search(rb"(?i)set-cookie: ([^;]+)", head):
            self.cookie = cookie[1].decode()
        if length := re.search(rb"(?i)content-length: (\d+)", head):
            return await self._read(int(length[1]), keep)
        parts = []
        while size := int(await self.reader.readline(), 16):
            parts.append(await self._read(size, keep))
            await self.reader.readline()
        await self.reader.readline()
        return b"".join(parts)

    async def call(self, path: str, body: Any = None) -> Any:
        return json.loads(await self.send(self.request(path, body)))

    async def timed(self, path: str, body: Any) -> float:
        start = time.perf_counter()
        await self.call(path, body)
        return time.perf_counter() - start

    async def _read(self, size: int, keep: bool) -> bytes:
        self.downloaded += size
        if keep:
            return await self.reader.readexactly(size)
        while size:
            size -= len(await self.reader.readexactly(min(size, CHUNK)))
        return b""
