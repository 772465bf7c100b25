"""Which jobs the settings ask for, and which of them are still to do. Unchanged clouds are not read."""

import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from pointjury.arena.codec import Parameter
from pointjury.arena.codec.aim import Aim
from pointjury.arena.codec.driver import Driver, digest_of
from pointjury.arena.codec.registry import open_codec
from pointjury.arena.config import ArenaConfig
from pointjury.arena.run.job import Condition, Job
from pointjury.arena.run.store import Record, Store
from pointjury.arena.sources import Source
from pointjury.clouds.sequence import cloud_files
from pointjury.errors import PointjuryError
from pointjury.files import safe_name
from pointjury.metrics.cache import metrics_stamp
from pointjury.metrics.registry import select_metrics


def list_conditions(config: ArenaConfig, folder: Path, output: Path) -> list[Condition]:
    drivers = [open_codec(name, entry, folder) for name, entry in config.codecs.items()]
    colourless = [driver.name for driver in drivers if not driver.colour]
    if config.colour and colourless:
        raise PointjuryError(
            f"{colourless[0]} codes no colour, so its rates cannot be compared with rates that include it. "
            "Set colour = false, or run it in another arena."
        )
    colour = config.colour is not False and not colourless
    config = config.model_copy(update={"colour": colour})
    metrics = [metrics_stamp(select_metrics(config.metrics, views=config.views))]
    measure_key = digest_of(
        [colour, metrics, config.views, config.peak, config.up, config.every, config.frame_rate]
    )
    conditions: dict[str, Condition] = {}
    for driver in drivers:
        code_key = driver.code_fingerprint()
        for label, aim in _aims(driver, config):
            # A search depends on the whole range, and a step's index may be in the bitstream.
            rate = driver.rate.model_dump() if aim.bpp or driver.decoder_needs_parameter else None
            coding_key = digest_of(driver.fingerprint(aim.parameter), aim, rate, colour)
            name = safe_name(f"{driver.name}@{label}")
            condition = Condition(name, driver, aim, config, output, coding_key, code_key, measure_key)
            if conditions.setdefault(name.casefold(), condition).driver is not driver:
                raise PointjuryError(f"two codecs would share the folder {name}. Rename one.")
    return list(conditions.values())


def _aims(driver: Driver, config: ArenaConfig) -> Iterator[tuple[str, Aim]]:
    entry = driver.entry
    targets = entry.bpp if entry.bpp is not None else [] if entry.parameters else config.bpp
    parameters = [driver.known_parameter(typed) for typed in entry.parameters]
    if not targets and not parameters:
        parameters = driver.rate.steps
    if not targets and not parameters:
        raise PointjuryError(
            f"{driver.name} has no rate to run at. Set `bpp = [0.25, 0.5, 1]`, or its `parameters`."
        )
    for target in targets:
        yield f"{target:.12g}bpp", Aim(target, None, config.tolerance, config.encodes)
    for parameter in parameters:
        yield _short(parameter, driver.rate.steps), Aim(parameter=parameter)


def _short(parameter: Parameter, steps: list[Parameter]) -> str:
    """A model's file name stands for its path, where no other step has it."""
    name = Path(str(parameter)).name
    return name if sum(Path(str(step)).name == name for step in steps) == 1 else str(parameter)


def placing(source: Source, output: Path) -> tuple[str, str]:
    """The source's group, and its path as results.csv gives it."""
    return source.group, f"{_from_output(source.path.parent, output)}/{source.path.name}"


@cache
def _from_output(folder: Path, output: Path) -> str:
    folder, output = folder.resolve(), output.resolve()
    return Path(os.path.relpath(folder, output) if folder.anchor == output.anchor else folder).as_posix()


def plan_jobs(sources: list[Source], conditions: list[Condition], store: Store) -> list[Job]:
    """Mark the stored rows that are still right as current, and list the other jobs, cloud by cloud.

    Jobs that failed before come last, so that a codec that hangs does not hold up a resumed run.
    """
    records, prefix = store.records(), f"{store.output}{os.sep}"
    fresh: list[Job] = []
    retried: list[Job] = []
    amended, dropped = [], []
    for source in sources:
        stamp, place, digest = _stamp(source), placing(source, store.output), ""
        for condition in conditions:
            record = records.pop((source.name, condition.name), None)
            coded = record is not None and _outputs_stand(record, condition, prefix)
            if record and coded and record.cloud_stamp != stamp:  # It may only have been copied or touched.
                digest = digest or (stamp and source.digest())
                coded = record.cloud_digest == digest
            if record and coded and record.measure_key == condition.measure_key:
                wanted = (1, stamp, *place, condition.code_key)
                if (
                    record.current,
                    record.cloud_stamp,
                    record.group,
                    record.reference,
                    record.code_key,
                ) != wanted:
                    amended.append((*wanted, record.id))
                continue
            job = Job(source, condition, store.coding_of(record) if record and coded else None)
            (retried if record and record.status == "failed" else fresh).append(job)
            if record and (record.current or not coded):
                # Its files are about to be replaced, so a kill must not leave the row vouching for them.
                dropped.append((0, record.coding_key if coded else None, record.id))
    dropped += [(0, record.coding_key, record.id) for record in records.values() if record.current]
    store.amend(["current", "cloud_stamp", "group", "reference", "code_key"], amended)
    store.amend(["current", "coding_key"], dropped)
    return fresh + retried


def _stamp(source: Source) -> str:
    """Empty for a file that is gone, such as a broken link's. Its jobs then fail on their own."""
    try:
        return source.stamp()
    except (OSError, PointjuryError):
        return ""


def _outputs_stand(record: Record, condition: Condition, prefix: str) -> bool:
    return (
        record.status == "ok"
        and record.coding_key == condition.key_for(record.colour)
        and record.code_key in (None, condition.code_key)
        and os.access(prefix + record.decoded, os.F_OK)
        and os.access(prefix + record.bitstream, os.F_OK)
        and (not record.frames or len(cloud_files(Path(prefix + record.decoded))) == record.frames)
    )
