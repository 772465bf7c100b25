"""Whether a card's position on the page, or the kind of device, changed the answers."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from pointjury.analysis.scores.intervals import ALPHA, t_quantile, t_test
from pointjury.analysis.screening.cards import card_table

PERMUTATIONS = 1999
FEWEST_ON_DEVICE = 3
COLUMNS = ["effect", "estimate", "low", "high", "p", "participants", "significant", "finding"]

NO_EFFECTS = pd.DataFrame(columns=COLUMNS)

_BATCH = 64  # Permutations at a time. More would not stay in the processor's cache.


def measure_effects(answers: pd.DataFrame, participants: pd.DataFrame, *, seed: int = 0) -> pd.DataFrame:
    """A row for "position" and one for "device"."""
    cards = card_table(answers)
    cards = cards[~cards["repeat"] & (cards["cards"] > 1)]
    pairs = (cards["cards"] == 2).all()
    return _table(_side(cards) if pairs else _position(cards), _device(cards, answers, participants, seed))


def measure_vote_effects(
    answers: pd.DataFrame, column: str, participants: pd.DataFrame, *, seed: int = 0
) -> pd.DataFrame:
    """A row for "device", for a table with one vote per row under `column`."""
    votes = pd.DataFrame({"person": pd.factorize(answers["participant"], sort=True)[0]})
    votes["stimulus"] = answers.groupby(["criterion", "source", "condition"]).ngroup().to_numpy()
    votes["place"] = answers[column].to_numpy(float)
    return _table(_device(votes, answers, participants, seed))


def _table(*rows: dict[str, Any]) -> pd.DataFrame:
    table = pd.DataFrame(list(rows), columns=COLUMNS)
    return table.assign(significant=table["p"] < ALPHA)


def _side(cards: pd.DataFrame) -> dict[str, Any]:
    """The share of pairs won by the card shown first, which is a half unless position matters."""
    cards = cards.dropna(subset="shown_position")
    first = cards[cards["shown_position"] == cards.groupby("answer")["shown_position"].transform("min")]
    shares = (0.5 - np.sign(first["place"]) / 2).groupby(first["person"]).mean()
    row = {"effect": "position", "participants": len(shares)}
    if len(shares) < 3:
        return row | {"finding": "Too few participants saw the cards in different orders to test position."}
    # Few pairs can give every person the same share by chance, so the error is at least a coin's.
    share, error = shares.mean(), max(shares.sem(), 0.5 / np.sqrt(len(first)))
    p, half_width = float(t_test((share - 0.5) / error, len(shares) - 1)), t_quantile(len(shares) - 1) * error
    verdict = "People leaned to one side" if p < ALPHA else "No effect of card position was found"
    finding = f"{verdict}: the first card won {share:.0%} of the pairs ({_p(p)})."
    if p < ALPHA:
        finding += " The sides were shuffled, so this adds noise and favours no condition."
    ends = {"low": max(0, share - half_width), "high": min(1, share + half_width)}
    return row | ends | {"estimate": share, "p": p, "finding": finding}


def _position(cards: pd.DataFrame) -> dict[str, Any]:
    """The places that a card loses by being shown last rather than first, other things being equal.

    Each card's rank and position are taken relative to its question and to its stimulus. The error
    of the slope of one on the other is clustered by participant.
    """
    cards = cards.dropna(subset="shown_position")
    both = cards.groupby("answer")[["rank", "shown_position"]].rank().sub((cards["cards"] + 1) / 2, axis=0)
    both["shown_position"] /= cards["cards"] - 1
    both -= both.groupby(cards["stimulus"]).transform("mean")
    x, y = both["shown_position"], both["rank"]
    count = cards["person"].nunique()
    row = {"effect": "position", "participants": count}
    if count < 3 or (x**2).sum() < 1e-9:
        return row | {"finding": "Too few participants saw the cards in different orders to test position."}
    slope = (x * y).sum() / (x**2).sum()
    gradients = (x * (y - slope * x)).groupby(cards["person"]).sum()
    error = np.sqrt((gradients**2).sum() * count / (count - 1)) / (x**2).sum()
    if (y**2).sum() < 1e-9:
        return row | {"finding": "Everyone gave the same rankings, whatever the position of the cards."}
    p, half_width = float(t_test(slope / max(error, 1e-12), count - 1)), t_quantile(count - 1) * error
    size = (
        f"a card shown last was ranked {abs(slope):.2f} places {'worse' if slope > 0 else 'better'}"
        f" than when shown first, give or take {half_width:.2f} ({_p(p)})."
    )
    verdict = "Card position had an effect" if p < ALPHA else "No effect of card position was found"
    return row | {
        "estimate": slope,
        "low": slope - half_width,
        "high": slope + half_width,
        "p": p,
        "finding": f"{verdict}: {size}",
    }


def _device(
    cards: pd.DataFrame, answers: pd.DataFrame, participants: pd.DataFrame, seed: int
) -> dict[str, Any]:
    """The share of the differences between people that their device explains, tested by shuffling devices."""
    people = pd.factorize(answers["participant"], sort=True)[1]
    used_by = participants.reindex(columns=["participant", "device"]).set_index("participant")["device"]
    devices = np.array(used_by.reindex(people).astype(object).fillna("").tolist(), str)
    present = np.isin(np.arange(len(devices)), cards["person"]) & (devices != "") & (devices != "unknown")
    kinds, counts = np.unique(devices[present], return_counts=True)
    kinds, counts = kinds[counts >= FEWEST_ON_DEVICE], counts[counts >= FEWEST_ON_DEVICE]
    row = {"effect": "device", "participants": int(counts.sum())}
    if len(kinds) < 2:
        return row | {
            "finding": f"A test of devices needs two kinds, each used by {FEWEST_ON_DEVICE} people."
        }
    kept = np.flatnonzero(present & np.isin(devices, kinds))
    cards = cards[cards["person"].isin(kept)]
    usual = cards.groupby("stimulus")["place"].transform("mean")
    cells = cards["stimulus"].to_numpy(), np.searchsorted(kept, cards["person"])
    residuals = sparse.csr_array(((cards["place"] - usual).to_numpy(), cells))  # Stimuli by people.
    total, everyone = residuals.power(2).sum(), residuals.sum(axis=1)[:, None]
    if total < 1e-9:
        return row | {"finding": "Everyone gave the same answers, whatever their device."}

    def explained(labels: np.ndarray) -> np.ndarray:
        """For each row of `labels`, the sum of squares between the kinds as a share of the total."""
        sums = [residuals @ np.ascontiguousarray(kind == labels.T, float) for kind in range(len(kinds) - 1)]
        sums.append(everyone - sum(sums))
        squares = np.array([np.einsum("ij,ij->j", one, one) for one in sums])
        return (squares / counts[:, None]).sum(axis=0) / total

    labels, rng = np.searchsorted(kinds, devices[kept]), np.random.default_rng(seed)
    share, hits = explained(labels[None])[0], 0
    for first in range(0, PERMUTATIONS, _BATCH):
        copies = np.broadcast_to(labels, (min(_BATCH, PERMUTATIONS - first), len(labels)))
        hits += (explained(rng.permuted(copies, axis=1)) >= share - 1e-12).sum()
    p = (1 + hits) / (1 + PERMUTATIONS)
    verdict = (
        "Answers differed with the kind of device"
        if p < ALPHA
        else "No effect of the kind of device was found"
    )
    used = ", ".join(f"{count} {kind}" for kind, count in zip(kinds, counts, strict=True))
    return row | {"estimate": share, "p": p, "finding": f"{verdict} ({used}; {_p(p)})."}


def _p(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"
