"""Simulated studies of the thesis's shape, for the statistics benchmark and its tests."""

import numpy as np
import pandas as pd

from pointjury.analysis.simulation import simulate_panel

GROUPS = {"objects": 7, "avatars": 7, "coloured objects": 3, "coloured avatars": 3}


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
