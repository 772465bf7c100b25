"""MOS, BT.500 and the subject model beside sureal, from a CSV file to the scores, in one process.

The votes are simulated: 1,000 people rate 60 of 2,000 stimuli each.
"""

import tempfile
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd

from benchmarks.harness import Result, Unavailable, best_of
from pointjury import read_votes, score_votes


def simulated_votes(people=1000, stimuli=2000, each=60):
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
        simulated_votes().to_csv(path, index=False)
        reading = best_of(5, lambda: read_votes(path))
        peer_reading = best_of(3, lambda: sureal_dataset(path))
        votes, dataset = read_votes(path).sets[""], sureal_dataset(path)
    for name, options, model in jobs:
        ours = best_of(5, lambda options=options: score_votes(votes, **options))
        theirs = best_of(1, lambda model=model: model(RawDatasetReader(dataset)).run_modeling())
        for job, one, other in (
            (name, ours, theirs),
            (f"{name}, from the file", ours + reading, theirs + peer_reading),
        ):
            times = f"{one:.3g} s", f"sureal {other:.3g} s"
            yield Result(f"60,000 votes: {job}", *times, f"{other / one:.0f}x", "10x", other >= 10 * one)
