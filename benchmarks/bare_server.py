"""The peer of the answer route: one durable insert a request, on the same server."""

import sqlite3
import sys
import threading
from pathlib import Path

from flask import Flask, request

from pointjury.server import listener


def main(folder: Path, threads: int) -> None:
    app, turn = Flask("bare"), threading.Lock()
    db = sqlite3.connect(folder / f"bare{threads}.db", check_same_thread=False, isolation_level=None)
    db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE answers (body)")

    @app.post("/api/answer")
    def answer() -> dict[str, bool]:
        body = request.get_data()
        with turn:
            db.execute("INSERT INTO answers VALUES (?)", [body])
        return {"stored": True}

    listener.THREADS = threads
    socket = listener.listen("127.0.0.1", 0)
    port = socket.getsockname()[1]
    listener.run_app(app, socket, folder, lambda: print(port, flush=True), threading.Event())


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
