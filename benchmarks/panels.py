"""Simulated studies of the thesis's shape, for the statistics benchmark and its tests."""

import numpy as np
import pandas as pd

from pointjury.analysis.simulation import SimulatedPeople, draw_ranks

GROUPS = {"objects": 7, "avatars": 7, "coloured objects": 3, "coloured avatars": 3}
SECONDS_A_CARD = 7.0  # The thesis's 25 minutes for 32 questions of 3 or 7 cards, less the reading.


def simulate_panel(
    truth: pd.DataFrame,
    participants: int,
    *,
    seed: int | np.random.Generator = 0,
    taste: float = 0.0,
    acuity: float = 0.0,
    ties: float = 0.0,
    clickers: int = 0,
    repeats: int = 0,
) -> pd.DataFrame:
    """An answers table with one row per card, from `truth` (criterion, source, condition, log_worth).

    `taste`, `acuity` and `clickers` are the `liking`, `acuity` and `clickers` of SimulatedPeople, and `ties`
    is as in `draw_ranks`. Everyone answers `repeats` questions a second time.
    """
    rng = np.random.default_rng(seed)
    names = np.array([f"simulated-{number:0{len(str(participants))}}" for number in range(participants)])
    conditions = list(truth["condition"].unique())
    people = SimulatedPeople(participants, conditions, rng, liking=taste, acuity=acuity, clickers=clickers)
    questions = list(truth.groupby(["criterion", "source"], sort=False))
    again = [questions[index] for index in rng.permutation(len(questions))[:repeats]]
    parts = []
    for number, ((criterion, source), cards) in enumerate(questions + again):
        count = len(cards)
        worth = people.perceive(list(cards["condition"]), cards["log_worth"].to_numpy())
        seconds = people.seconds(SECONDS_A_CARD * count)
        columns = {
            "participant": names.repeat(count),
            "criterion": criterion,
            "source": source,
            "condition": np.tile(cards["condition"].to_numpy(), participants),
            "rank": draw_ranks(worth, rng, ties=ties).ravel(),
            "shown_position": draw_ranks(np.zeros_like(worth), rng).ravel(),
            "seconds": seconds.repeat(count),
            "question": number + 1,
            "repeat": number >= len(questions),
        }
        parts.append(pd.DataFrame(columns))
    return pd.concat(parts, ignore_index=True)


def thesis_truth(rng, sources=16, *, spread=1.0, variation=0.5, reference=False):
    """Log-worths for four groups and two criteria.

    Codecs lie evenly between `spread` and `-spread`, and each moves by a deviation of `variation` with
    the source. A hidden reference is 1.5 above the best stimulus.
    """
    rows = []
    for number in range(sources):
        group, cards = list(GROUPS.items())[number % len(GROUPS)]
        worths = np.linspace(spread, -spread, cards) + rng.normal(0, variation, cards)
        named = {f"codec{index}": worth for index, worth in enumerate(worths)}
        named |= {"reference": worths.max() + 1.5} if reference else {}
        for criterion in "quality", "similarity":
            rows += [(criterion, group, f"source{number}", *stimulus) for stimulus in named.items()]
    return pd.DataFrame(rows, columns=["criterion", "group", "source", "condition", "log_worth"])


def study_tables(truth, people, rng, metrics=20, **panel):
    """The arguments of analyse_answers. Metric `m0` is the truth, and each next one is noisier."""
    answers = simulate_panel(truth, people, seed=rng, **panel)
    participants = pd.DataFrame({"participant": answers["participant"].unique(), "finished": True})
    participants["device"] = rng.choice(["desktop", "phone"], people)
    table = truth[truth["condition"] != "reference"].drop_duplicates(["source", "condition"]).copy()
    for number in range(metrics):
        table[f"m{number}"] = table["log_worth"] + rng.normal(0, 0.1 * number, len(table))
    directions = {f"m{number}": True for number in range(metrics)}
    return answers, participants, table.drop(columns=["criterion", "log_worth"]), directions
