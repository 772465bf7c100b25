"""One job of a sweep: a cloud, a codec and a rate, coded and measured. It runs the same anywhere."""

import threading
import traceback
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

from pointjury.analysis.rate_points import megabits_per_second
from pointjury.arena.codec.aim import Aim
from pointjury.arena.codec.coding import beside, code_source
from pointjury.arena.codec.driver import Driver
from pointjury.arena.codec.sandbox import Hosts
from pointjury.arena.codec.source import OpenSource
from pointjury.arena.config import ArenaConfig
from pointjury.arena.run.measuring import measure_output
from pointjury.arena.sources import Source
from pointjury.clouds.sequence import open_sequence
from pointjury.errors import PointjuryError
from pointjury.files import safe_name

Row = dict[str, Any]


@dataclass(frozen=True)
class Condition:
    """A codec at one rate. The keys change when its outputs, or only their metrics, must be made again."""

    name: str
    driver: Driver
    aim: Aim
    settings: ArenaConfig  # With `colour` decided.
    output: Path
    coding_key: str
    code_key: str
    measure_key: str

    def key_for(self, colour: str) -> str:
        """The coding key of an output whose colour is "on" or "off"."""
        return self.coding_key + (self.driver.colour_version if colour == "on" else "")


class Job(NamedTuple):
    source: Source
    condition: Condition
    coded: Row | None = None  # Its earlier row, if only the metrics are stale.

    @property
    def stem(self) -> Path:
        parts = map(safe_name, self.source.name.split("/"))
        return self.condition.output.joinpath(self.condition.name, *parts)

    def identity(self) -> Row:
        condition = self.condition
        return {
            "source": self.source.name,
            "codec": condition.driver.name,
            "condition": condition.name,
            "target_bpp": condition.aim.bpp,
            "parameter": condition.aim.parameter,
            "code_key": condition.code_key,
            "measure_key": condition.measure_key,
        }

    def failed(self, message: str, details: str = "") -> Row:
        log = beside(self.stem, ".log")
        log.parent.mkdir(parents=True, exist_ok=True)
        with log.open("a", encoding="utf-8") as stream:
            stream.write(details or ("" if stream.tell() else f"{message}\n"))
        return self.identity() | {"status": "failed", "error": message, "log": self.relative(log)}

    def relative(self, path: Path) -> str:
        return path.relative_to(self.condition.output).as_posix()


class Worker:
    """What the jobs in one process share: codec hosts, and each cloud's reading and preparation."""

    def __init__(self) -> None:
        self.hosts = Hosts()
        self._open: WeakValueDictionary[tuple[Path, str], OpenSource] = WeakValueDictionary()
        self._lock = threading.Lock()

    def run(self, job: Job) -> Row:
        """The job's row. Only what would fail every job, such as a full disk, is raised."""
        beside(job.stem, ".log").unlink(missing_ok=True)
        try:
            return self._run(job)
        except PointjuryError as error:
            return job.failed(str(error))
        except OSError as error:
            if str(job.source.path) not in (error.filename, str(Path(error.filename or "").parent)):
                raise
            return job.failed(f"{job.source.path} cannot be read ({error.strerror}).")
        except Exception as error:  # A metric plug-in's fault, or a cloud too large for the memory.
            return job.failed(f"The job failed ({error!r}).", traceback.format_exc())

    def _run(self, job: Job) -> Row:
        condition, settings, stamp = job.condition, job.condition.settings, job.source.stamp()
        frames = open_sequence(job.source.path, colour=bool(settings.colour))
        with self._lock:  # A source stays open while a job uses it, and the latest also between its jobs.
            source = self._latest = self._open.setdefault((frames.path, stamp), OpenSource(frames))
        digest, row = source.shared("digest", job.source.digest), job.coded
        if row is None:
            row = code_source(source, condition.driver, condition.aim, job.stem, self.hosts)
            row |= {key: job.relative(row[key]) for key in ("bitstream", "decoded")}
        row = row | measure_output(source, condition.output / row["decoded"], settings, condition.output)
        if source.is_sequence:
            row["frame_rate"] = settings.frame_rate
            row["mbit_s"] = megabits_per_second(row["bytes"], row["frames"], settings.frame_rate)
        keys = {"cloud_stamp": stamp, "cloud_digest": digest, "coding_key": condition.key_for(row["colour"])}
        return job.identity() | row | keys | {"status": "ok"}
