"""Studies of any shape, with a build made by hand and simulated answers."""

import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd

from benchmarks.rate_studies import rate_stimuli
from pointjury.metrics.registry import declared_metrics
from pointjury.study.build.manifest import read_manifest
from pointjury.study.simulate import simulate_answers
from tests.server.studies import make_study


def answered_study(
    root, groups, conditions, people, settings="", *, findings=(), metrics=None, rates=None, spread=None
):
    """`groups` gives each group's sources. Conditions are best first by every metric, with noise.

    `rates` gives each condition's codec and bitrate, and `spread` the decibels from the best to the worst.
    """
    step = spread / (len(conditions) - 1) if spread else 3
    sources = {source: group for group, names in groups.items() for source in names}
    folder = make_study(root, settings, sources=list(sources), conditions=conditions)
    manifest = read_manifest(folder)
    for source in manifest.sources:
        source.group = sources[source.name]
        for stimulus in source.stimuli if rates else []:
            stimulus.codec, stimulus.bpp = rates[stimulus.condition]
    manifest.findings = list(findings)
    folder.manifest.write_text(manifest.model_dump_json(), encoding="utf-8")
    rng, rows = np.random.default_rng(0), []
    for source, group in sources.items():
        level = rng.normal(0, 3)
        for place, condition in enumerate(conditions):
            row = {"source": source, "condition": condition, "group": group, "codec": condition}
            row |= {"points": 1000, "bpp": 0.5 * rng.lognormal(0, 0.4), "peak": 1023}
            if rates:
                row["codec"], row["bpp"] = rates[condition]
            for metric in declared_metrics():
                decibels = 60 + level - step * place + rng.normal(0, 1)
                if metrics is None or metric.key in metrics:
                    row[metric.key] = decibels if metric.higher_is_better else 10 ** (6 - decibels / 10)
            rows.append(row)
    pd.DataFrame(rows).to_csv(folder.metrics, index=False)
    simulate_answers(folder.root, people)
    return folder


def change_answers(folder, script):
    with closing(sqlite3.connect(folder.answers)) as db:
        db.executescript(script)


def make_real(folder, people):
    """Turn the first simulated participants into stand-ins for real ones, with panel ids."""
    change_answers(
        folder,
        f"""
        UPDATE questions SET participant = -participant WHERE participant >= -{people};
        UPDATE answers SET participant = -participant WHERE participant >= -{people};
        UPDATE participants SET id = -id, simulated = 0, panel_id = 'PANEL' || -id WHERE id >= -{people};
        """,
    )


def rate_study(root, people, settings="", *, sources=3, seed=0):
    """Three codecs at four rates. `better` needs 0.6 of the anchor's bits, and `worse` 1.3 times them."""
    stimuli = rate_stimuli(sources, np.random.default_rng(0))
    names = {key: stimuli[key].unique().tolist() for key in ("source", "condition")}
    folder = make_study(root, settings, sources=names["source"], conditions=names["condition"])
    manifest, rows = read_manifest(folder), stimuli.set_index(["source", "condition"])
    for source in manifest.sources:
        for stimulus in source.stimuli:
            stimulus.codec, stimulus.bpp = rows.loc[source.name, stimulus.condition][["codec", "bpp"]]
    folder.manifest.write_text(manifest.model_dump_json(), encoding="utf-8")
    true = 55 + 4 * stimuli.pop("quality")
    blind = 30 + 3 * np.log(stimuli["bpp"])  # It sees the rate, and not the codec.
    metrics = stimuli.assign(
        group="all", points=1000, peak=1023, cd_psnr=true, d1_psnr=true + 5, y_psnr=blind
    )
    metrics.to_csv(folder.metrics, index=False)
    simulate_answers(folder.root, people, seed=seed)
    return folder
