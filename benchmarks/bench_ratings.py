"""MOS, BT.500 and the subject model beside sureal, from a CSV file to the scores, in one process.

Also the coverage of their intervals, and screening with three cards. The timed votes are simulated:
1,000 people rate 60 of 2,000 stimuli each.
"""

import io
import tempfile
from contextlib import redirect_stdout
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd

from benchmarks.harness import Result, Unavailable, best_of
from benchmarks.rating_panels import five_level_coverage, jod_coverage, rating_coverage, three_card_screening
from pointjury import read_votes, score_votes


def crowd_votes(people=1000, stimuli=2000, each=60):
    rng = np.random.default_rng(0)
    person = np.arange(people).repeat(each)
    stimulus = np.concatenate([rng.choice(stimuli, each, replace=False) for _ in range(people)])
    noise = rng.uniform(0.4, 1, people)[person] * rng.normal(size=len(person))
    rating = rng.uniform(1, 5, stimuli)[stimulus] + rng.normal(0, 0.3, people)[person] + noise
    labels = {"subject": person, "source": stimulus // 20, "condition": stimulus % 20}
    table = pd.DataFrame({name: [f"{name[0]}{n}" for n in numbers] for name, numbers in labels.items()})
    return table.assign(score=rating.round().clip(1, 5).astype(int))


def sureal_dataset(path):
    votes = {}
    for subject, source, condition, score in pd.read_csv(path).itertuples(index=False):
        votes.setdefault((source, condition), {})[subject] = score
    sources = {name: n for n, name in enumerate(dict.fromkeys(source for source, _ in votes))}
    return SimpleNamespace(
        ref_videos=[{"content_id": n, "content_name": name, "path": name} for name, n in sources.items()],
        dis_videos=[
            {"content_id": sources[key[0]], "asset_id": n, "path": "/".join(key), "os": given}
            for n, (key, given) in enumerate(votes.items())
        ],
    )


def run():
    yield from calibration()
    yield from speed()


def calibration():
    designs = {
        "24 people, 24 stimuli": (24, 24),
        "15 people, 12 stimuli": (15, 12),
        "30% of 60 by 80": (60, 80, 0.3),
    }
    shares = {
        f"{model}, {name}": rating_coverage(model, 150, *design)
        for name, design in designs.items()
        for model in ("mos", "bias", "subject")
    }
    shares |= {f"JOD, {n} items over {span}": jod_coverage(300, n, span, 24) for n, span in [(6, 3), (12, 8)]}
    for model in "mos", "bias", "subject":
        for people in 15, 24:
            job = f"{model}, {people} people, whole votes from 1 to 5"
            shares[job], shares[f"{job}, near an end"] = five_level_coverage(model, 150, people, 24)
    for job, share in shares.items():
        yield Result(
            f"95% intervals that cover: {job}", "", "", f"{share:.1%}", "93 to 97%", 0.93 <= share <= 0.97
        )
    for questions, gap in (4, 2.5), (8, 2.5), (8, 1):
        figure = "{:.0%} of clickers, {:.0%} who tie all, {:.1%} of honest".format(
            *three_card_screening(50, questions, gap)
        )
        yield Result(
            f"screening, 50 panels of 20: {questions} questions of 3 cards, {gap} apart", "", "", figure
        )


def speed():
    try:
        from sureal import subjective_model as peer
        from sureal.dataset_reader import RawDatasetReader
    except ImportError:
        raise Unavailable("sureal is not installed") from None
    jobs = [
        ("MOS", {}, peer.MosModel),
        ("MOS after BT.500", {"screen": "bt500"}, peer.SubjrejMosModel),
        ("subject model", {"model": "subject"}, peer.SubjectMLEModelProjectionSolver2),
    ]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "votes.csv"
        crowd_votes().to_csv(path, index=False)
        reading = best_of(5, lambda: read_votes(path))
        peer_reading = best_of(3, lambda: sureal_dataset(path))
        votes, dataset = read_votes(path).sets[""], sureal_dataset(path)
    for name, options, model in jobs:
        ours = best_of(5, lambda options=options: score_votes(votes, **options))
        with redirect_stdout(io.StringIO()):  # It prints each iteration.
            theirs = best_of(1, lambda model=model: model(RawDatasetReader(dataset)).run_modeling())
        for job, one, other in (
            (name, ours, theirs),
            (f"{name}, from the file", ours + reading, theirs + peer_reading),
        ):
            times = f"{one:.3g} s", f"sureal {other:.3g} s"
            yield Result(f"60,000 votes: {job}", *times, f"{other / one:.0f}x", "10x", other >= 10 * one)
