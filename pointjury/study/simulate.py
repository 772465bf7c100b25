"""Simulated participants, who follow the study's real design and prefer what its metrics prefer."""

import secrets
from os import PathLike

import numpy as np
import pandas as pd

from pointjury import limits
from pointjury.analysis.simulation import SimulatedPeople
from pointjury.errors import PointjuryError
from pointjury.progress import progress_bar
from pointjury.study.answers.collect.history import AnswerHistory
from pointjury.study.answers.collect.simulated import Session, add_simulated
from pointjury.study.answers.collect.store import Arrival
from pointjury.study.answers.kept_build import keep_build
from pointjury.study.answers.lock import design_in_force
from pointjury.study.answers.protocol import current_protocol
from pointjury.study.build.manifest import PRACTICE, REFERENCE
from pointjury.study.build.metric_table import read_metrics
from pointjury.study.build.pipeline import measured_manifest
from pointjury.study.config.study_toml import StudyConfig, read_config
from pointjury.study.design.planner import Planner
from pointjury.study.folder import find_study
from pointjury.study.methods.base import Question

# Several metrics together, so that none of them predicts the simulated answers perfectly.
METRICS = {
    "quality": ("view_psnr", "d1_psnr", "cd_psnr"),
    "similarity": ("view_psnr", "d1_psnr", "y_psnr"),
}
SPREAD = 1.5  # Deviation of log-worth within a source, where the metrics agree.
LEAST_SPREAD_DB = 0.5  # Smaller differences between stimuli are not scaled up to SPREAD.
LIKING = 0.4  # Deviation of one person's lasting liking for a condition, in log-worth.
DEVICES = {"desktop": 0.7, "phone": 0.2, "tablet": 0.1}

Worths = dict[tuple[str, str, str], float]


def simulate_answers(
    folder: str | PathLike[str], participants: int, *, seed: int = 0, replace: bool = False
) -> int:
    """Add simulated participants with all their answers, and return how many the study now holds.

    Earlier ones are dropped with `replace`, or if the stimuli or the design have changed since.
    """
    if not 1 <= participants <= limits.SIMULATED_PARTICIPANTS or seed < 0:
        raise PointjuryError(
            f"Simulate from 1 to {limits.SIMULATED_PARTICIPANTS} participants, with a seed of 0 or more."
        )
    study = find_study(folder)
    config = design_in_force(study, read_config(study))
    manifest = measured_manifest(study, config)
    planner, protocol = Planner(config, manifest), current_protocol(config, manifest)
    worths = simulated_worths(read_metrics(study, config))
    with progress_bar("Simulating", participants) as advance:

        def take_part(seat: int, history: AnswerHistory) -> Session:
            advance()
            rng = np.random.default_rng([seed, seat])
            return _session(planner, worths, planner.questions(seat, history), rng)

        held = add_simulated(study, protocol, participants, take_part, replace=replace)
    keep_build(study, manifest)
    return held


def simulated_worths(metrics: pd.DataFrame) -> Worths:
    """The log-worth of each (criterion, source, condition), with the reference at 0."""
    worths: Worths = {}
    for criterion in METRICS:  # Gold and trap questions show the best and the worst training stimulus.
        worths |= {(criterion, PRACTICE, "best"): 0.0, (criterion, PRACTICE, "worst"): -4 * SPREAD}
    for source, rows in metrics.groupby("source"):
        for criterion, keys in METRICS.items():
            columns = [rows[key].to_numpy(float) for key in keys if key in rows]
            standardised = [_standardised(values) for values in columns if not np.isnan(values).any()]
            worth = SPREAD * np.mean(standardised, axis=0) if standardised else np.zeros(len(rows))
            named = [*zip(rows["condition"], worth - worth.max() - SPREAD, strict=True), (REFERENCE, 0)]
            worths |= {(criterion, str(source), condition): float(value) for condition, value in named}
    return worths


def _standardised(decibels: np.ndarray) -> np.ndarray:
    """A lossless stimulus, at infinity, goes 6 dB above the best of the others."""
    finite = decibels[np.isfinite(decibels)]
    if not finite.size:
        return np.zeros(len(decibels))
    decibels = decibels.clip(finite.min() - 6, finite.max() + 6)
    return (decibels - decibels.mean()) / max(decibels.std(), LEAST_SPREAD_DB)


def _session(planner: Planner, worths: Worths, plan: list[Question], rng: np.random.Generator) -> Session:
    session = Session(_arrival(planner.config, rng), plan, [], [])
    conditions = sorted({condition for question in plan for condition in question.conditions})
    person = SimulatedPeople(1, conditions, rng, liking=LIKING)
    for question in plan:
        worth = [worths[question.criterion, question.source, name] for name in question.conditions]
        (quality,) = person.perceive(question.conditions, worth)
        session.responses.append(planner.method.simulate(question, quality, rng))
        (seconds,) = person.seconds(planner.seconds(question.source, len(worth)))
        session.seconds.append(max(planner.config.page.min_view_seconds, float(seconds)))
    return session


def _arrival(config: StudyConfig, rng: np.random.Generator) -> Arrival:
    about = {
        asked.key: asked.options[rng.integers(len(asked.options))]
        for asked in config.demographics
        if asked.options
    }
    device = str(rng.choice(list(DEVICES), p=list(DEVICES.values())))
    return Arrival(secrets.token_hex(16), about, device=device)
