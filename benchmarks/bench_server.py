"""The server under a crowd, and its answer route against a bare Flask route that does one durable insert."""

import asyncio
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median, quantiles
from typing import Any

import psutil

from benchmarks.crowd import Browser
from benchmarks.harness import Result
from pointjury.app import create_app
from pointjury.server.listener import THREADS
from pointjury.study.answers.collect.store import Arrival, add_answer, add_participant, card_ids, question_id
from pointjury.study.answers.database import opened, writing
from pointjury.study.answers.participation import read_participation
from pointjury.study.folder import StudyFolder
from tests.server.serving import Server, ranked
from tests.server.studies import make_study

CROWD = 500
CONNECTIONS = 200
STORED = 100_000
ROUNDS = 3
CONDITIONS = [f"codec{n}" for n in range(7)]
OBSERVED = {"seconds": 31.5, "load_seconds": 1.2, "focus_losses": 0, "viewport_width": 1366, "input": "mouse"}


def run() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as scratch:
        yield from _answer_rates(Path(scratch))
        yield from _crowds(Path(scratch))


def _answer_rates(scratch: Path) -> Iterator[Result]:
    """The same client sends each the same requests in turn. The peer counts at its better thread count."""
    with _bare_server(scratch, 1) as one_thread, _bare_server(scratch, THREADS) as many_threads:
        for stored in (0, STORED):
            sources = [f"source{n}" for n in range(16)]
            folder = make_study(scratch / f"rate{stored}", sources=sources, conditions=CONDITIONS)
            _fill(folder, stored)
            start = time.perf_counter()
            with Server(folder) as server:
                started = time.perf_counter() - start
                rounds = [asyncio.run(_rates(server.port, one_thread, many_threads)) for _ in range(ROUNDS)]
                memory = psutil.Process(server.process.pid).memory_info().rss / 1e6
            held = read_participation(folder, 1).answers
            assert held == stored + ROUNDS * CONNECTIONS * 32, held
            ours, *peers = map(median, zip(*rounds, strict=True))
            bare = max(peers)
            job = f"answers a second, {CONNECTIONS} connections, {stored:,} stored before"
            yield Result(
                job, f"{ours:,.0f}", f"{bare:,.0f}", f"{ours / bare:.2f}x", "0.33x", ours >= bare / 3
            )
    yield Result(f"`serve` until it listens, {STORED:,} answers stored", f"{started:.2f} s, {memory:.0f} MB")


async def _rates(port: int, *bare_ports: int) -> list[float]:
    async def prepare() -> tuple[Browser, list[bytes]]:
        """The ids of later questions follow from the first, so that only the answer route is timed."""
        browser = await Browser(port).connect()
        await browser.call("api/join", {"consent": True})
        first = await browser.call("api/question")
        names = [question_id(first["participant"], number + 1) for number in range(first["total"])]
        rankings = [(name, [[card] for card in card_ids(name, len(CONDITIONS))]) for name in names]
        bodies = [{"question": name, "ranking": ranking, **OBSERVED} for name, ranking in rankings]
        return browser, [browser.request("api/answer", body) for body in bodies]

    async def post(browser: Browser, requests: list[bytes]) -> None:
        for request in requests:
            await browser.send(request)

    async def rate(people: list[tuple[Browser, list[bytes]]]) -> float:
        start = time.perf_counter()
        await asyncio.gather(*(post(*person) for person in people))
        seconds = time.perf_counter() - start
        for browser, _ in people:
            browser.writer.close()
        return sum(len(requests) for _, requests in people) / seconds

    people = await asyncio.gather(*(prepare() for _ in range(CONNECTIONS)))
    rates = [await rate(people)]
    for bare in bare_ports:
        rates.append(await rate([(await Browser(bare).connect(), requests[:12]) for _, requests in people]))
    return rates


def _fill(folder: StudyFolder, answers: int) -> None:
    """Real rows, written directly, since the limit on joins would make 3,125 people take minutes."""
    store = create_app(folder).extensions["pointjury"].store
    store.close()
    with opened(folder) as db, writing(db):
        for seat in range(answers // 32):
            plan, arrival = store.planner.questions(seat), Arrival(os.urandom(16).hex(), {})
            person = add_participant(db, arrival, plan, protocol=1, seat=seat, simulated=False)
            for number in range(1, len(plan) + 1):
                add_answer(db, person, number, [1, 2, 3, 4, 5, 6, 7], OBSERVED, time.time())


def _crowds(scratch: Path) -> Iterator[Result]:
    folder = make_study(scratch / "crowd", sources=["a", "b"], conditions=CONDITIONS, padding=1_000_000)
    (folder.media / "large").write_bytes(bytes(20_000_000))
    with Server(folder) as server:
        seconds, waits, downloaded, errors = asyncio.run(_crowd(server.port))
        finished = read_participation(folder, 1).states["finished"]
        yield Result(
            f"{CROWD} participants at once: the page, 4 questions, {downloaded / 1e9:.1f} GB of media",
            f"{seconds:.0f} s; an answer takes {_milliseconds(waits)}",
            figure=f"{len(errors)} errors, {finished} finished",
            goal="no error",
            met=not errors and finished == CROWD,
        )
        alone, beside = (asyncio.run(_beside_slow_downloads(server.port, slow)) for slow in (0, CROWD))
        yield Result(
            f"an answer beside {CROWD} stalled downloads",
            _milliseconds(beside),
            f"with none: {_milliseconds(alone)}",
            f"{median(beside) / median(alone):.1f}x the time",
            "under 2x",
            median(beside) < 2 * median(alone),
        )


async def _crowd(port: int) -> tuple[float, list[float], int, list[Any]]:
    """All arrive in the same instant, and think for one to three seconds instead of thirty."""
    waits, rng = [], random.Random(0)
    scripts = Path(__file__).parents[1] / "pointjury" / "static"
    files = [
        p.relative_to(scripts.parent).as_posix() for p in scripts.rglob("*.*") if "dashboard" not in p.parts
    ]

    async def take_part() -> int:
        browser, cached = await Browser(port).connect(), set()
        for path in ["", *(file for file in files if re.search(r"\.(js|css)$", file))]:
            await browser.send(browser.request(path), keep=False)
        await browser.call("api/join", {"consent": True})
        while not (question := await browser.call("api/question")).get("done"):
            for url in {card["frames"] for card in question["cards"]}.union(question["next"]) - cached:
                await browser.send(browser.request(url), keep=False)
                cached.add(url)
            await asyncio.sleep(rng.uniform(1, 3))
            waits.append(await browser.timed("api/answer", ranked(question) | OBSERVED))
        browser.writer.close()
        return browser.downloaded

    start = time.perf_counter()
    people = (asyncio.wait_for(take_part(), 120) for _ in range(CROWD))
    outcomes = await asyncio.gather(*people, return_exceptions=True)
    downloaded = sum(outcome for outcome in outcomes if isinstance(outcome, int))
    errors = [outcome for outcome in outcomes if not isinstance(outcome, int)]
    return time.perf_counter() - start, waits, downloaded, errors


async def _beside_slow_downloads(port: int, count: int) -> list[float]:
    stalled = [await Browser(port).connect(window=4096) for _ in range(count)]
    for browser in stalled:
        browser.writer.write(browser.request("media/large"))
        await browser.reader.readuntil(b"\r\n\r\n")
    waits, browser = [], await Browser(port).connect()
    for _ in range(50):
        browser.cookie = ""
        await browser.call("api/join", {"consent": True})
        while not (question := await browser.call("api/question")).get("done"):
            waits.append(await browser.timed("api/answer", ranked(question) | OBSERVED))
    for each in [browser, *stalled]:
        each.writer.close()
    return waits


def _milliseconds(waits: list[float]) -> str:
    return f"{1000 * median(waits):.1f} ms (99% within {1000 * quantiles(waits, n=100)[-1]:.0f} ms)"


@contextmanager
def _bare_server(folder: Path, threads: int) -> Iterator[int]:
    command = [sys.executable, "-m", "benchmarks.bare_server", str(folder), str(threads)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=Path(__file__).parents[1]) as process:
        try:
            assert process.stdout is not None
            yield int(process.stdout.readline())
        finally:
            process.kill()
