"""The scores of a study's sources and groups, laid out as the tables of an Outcome."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pointjury.analysis.rankings import REFERENCE, Rankings
from pointjury.analysis.scores import ITEM_BLANKS, PAIR_BLANKS, Columns, Scale, off_diagonal
from pointjury.analysis.scores.groups import FEWEST_SOURCES, generalise

_FIT = ["participants", "rankings", "log_likelihood", "kendall_w", "kendall_w_p", "leader", "winner", "note"]
_SCORE = ["condition", "scale", *ITEM_BLANKS]
_PAIR = ["winner", "loser", "wins", "losses", "ties", "n", "share", *PAIR_BLANKS]
_GENERAL_SCORE = dict.fromkeys(["general_low", "general_high"], np.nan)
_GENERAL_PAIR = {"general_p": np.nan, "general_p_corrected": np.nan, "general_significant": False}
_SAME = 1e-8
_TOO_FEW = f"Allowing for variation between sources needs {FEWEST_SOURCES} of them, and two participants."


@dataclass
class Scored:
    """The scales of one source or group under one criterion."""

    labels: dict[str, str]  # criterion, group and, for a source, source.
    rankings: Rankings
    scales: list[Scale]
    ceilings: list[float]  # For a source: the split-half ceiling of each scale that has scores.


def source_tables(scored: list[Scored]) -> tuple[pd.DataFrame, ...]:
    """fits, scores and pairs."""
    keys = ["criterion", "group", "source"]
    summaries = [_summary(one) for one in scored]
    fits, scores, pairs = _tables(scored, summaries, keys + _FIT, keys + _SCORE, keys + _PAIR)
    return fits, scores.assign(log_worth=_level(scores["log_worth"]), score=_level(scores["score"])), pairs


def group_tables(scored: list[Scored], source_fits: pd.DataFrame) -> tuple[pd.DataFrame, ...]:
    """group_fits, group_scores and group_pairs."""
    keys, summaries = ["criterion", "group"], []
    concordance = source_fits.groupby(keys)["kendall_w"].mean()
    for one in scored:
        winners = [_add_general(scale) for scale in one.scales]
        summary, sources = _summary(one), len(set(np.asarray(one.rankings.sources)))
        summary |= {
            "kendall_w": concordance[tuple(one.labels.values())],
            "kendall_w_p": np.nan,
            "sources": sources,
            "general_winner": summary["winner"] if summary["winner"] in winners else "",
        }
        if 0 < sources < FEWEST_SOURCES:
            summary["note"] = f"{summary['note']} {_TOO_FEW}".strip()
        summaries.append(summary)
    fit, score, pair = (
        [*_FIT, "sources", "general_winner"],
        [*_SCORE, *_GENERAL_SCORE],
        [*_PAIR, *_GENERAL_PAIR],
    )
    return _tables(scored, summaries, keys + fit, keys + score, keys + pair)


def _level(values: pd.Series) -> pd.Series:
    """Equal scores as the very same number, or the last digits of the fits would give them ranks."""
    ordered = values.dropna().sort_values()
    return ordered.mask(ordered.diff() < _SAME).ffill()


def _add_general(scale: Scale) -> str:
    """Add the columns that allow for variation between sources, and give the general winner."""
    items, pairs = scale.item_columns, scale.pair_columns
    if scale.fit is None or scale.tests is None:
        items |= {key: np.full(len(items["item"]), blank) for key, blank in _GENERAL_SCORE.items()}
        pairs |= {key: np.full(len(pairs["n"]), blank) for key, blank in _GENERAL_PAIR.items()}
        return ""
    general, centre = generalise(scale.fit, scale.tests), scale.fit.log_worth
    ends = np.minimum(items["low"], centre - general.reach), np.maximum(items["high"], centre + general.reach)
    items |= dict(zip(_GENERAL_SCORE, ends, strict=True))
    items["note"] = np.char.strip(np.char.add(items["note"], np.where(np.isnan(ends[0]), f" {_TOO_FEW}", "")))
    pairs |= dict(
        zip(_GENERAL_PAIR, map(off_diagonal, (general.p, general.corrected, general.beats)), strict=True)
    )
    return general.winner


def _summary(one: Scored) -> dict[str, Any]:
    """With several scales, no condition can be said to lead the others."""
    first = one.scales[0]
    rivals = [scale for scale in one.scales if set(scale.item_columns["item"]) != {REFERENCE}]
    notes = [note for scale in one.scales if scale.rankings or scale is first for note in scale.notes]
    if first.rankings and not one.scales[-1].rankings:
        notes.append(f"Nobody compared {', '.join(one.scales[-1].item_columns['item'])} with anything.")
    whole = len(rivals) == 1
    return one.labels | {
        "participants": len(set(np.asarray(one.rankings.participants))),
        "rankings": len(one.rankings),
        "log_likelihood": sum(
            scale.log_likelihood for scale in one.scales if scale.rankings or scale is first
        ),
        "kendall_w": first.kendall_w if whole else np.nan,
        "kendall_w_p": first.kendall_w_p if whole else np.nan,
        "leader": first.leader if whole else "",
        "winner": first.winner if whole else "",
        "note": " ".join(dict.fromkeys(notes)),
    }


def _tables(
    scored: list[Scored], summaries: list[dict[str, Any]], fit: list[str], score: list[str], pair: list[str]
) -> tuple[pd.DataFrame, ...]:
    items, pairs = [], []
    for one in scored:
        for number, scale in enumerate(one.scales, 1):
            own = {"scale": number, "condition": scale.item_columns["item"]}
            items.append(_spread(one.labels | own | scale.item_columns))
            pairs.append(_spread(one.labels | scale.pair_columns))
    return pd.DataFrame(summaries, columns=fit), _stack(items, score), _stack(pairs, pair)


def _spread(cells: dict[str, Any]) -> Columns:
    return dict(zip(cells, np.broadcast_arrays(*cells.values()), strict=True))


def _stack(parts: list[Columns], columns: list[str]) -> pd.DataFrame:
    """One table from many small sets of columns, far quicker than joining small DataFrames."""
    if not parts:
        return pd.DataFrame(columns=columns)
    return pd.DataFrame({column: np.concatenate([part[column] for part in parts]) for column in columns})
