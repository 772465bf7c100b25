"""How many participants a study needs, by simulating studies and testing each as `analyze` would."""

from collections.abc import Sequence

from scipy import special

from pointjury.analysis.planning import rankings, votes
from pointjury.analysis.planning.search import Lead, Plan, find_size, require
from pointjury.analysis.rankings import Rankings
from pointjury.analysis.ratings.votes import Votes
from pointjury.errors import one_of

RATING_METHODS = ("acr", "dsis", "ccr")
METHODS = ("rank", "pairs", *RATING_METHODS)
STUDIES = 400
TASTE = 0.5
DEVIATION = 0.7

_MOST_CONDITIONS = 30
_MOST_SOURCES = 200


def plan_from_guess(
    preference: float | None = None,
    *,
    method: str = "rank",
    difference: float | None = None,
    deviation: float = DEVIATION,
    conditions: int = 2,
    sources: int = 1,
    taste: float = TASTE,
    power: float = 0.8,
    studies: int = STUDIES,
    seed: int = 0,
) -> Plan:
    """Plan to show that A beats B. The other conditions lie midway, where they cost the corrected test most.

    preference: the share of all judgements that would put A above B.
    difference: for a rating method, instead of `preference`: A's lead in points of the scale.
    deviation: for a rating method, that of a vote in points, apart from the rater's bias.
    sources: how many everyone judges, with one lasting taste.
    taste: the deviation of that taste between people, in log-worth.
    power: the wanted chance of detecting it, which is estimated from `studies` studies of each size.
    """
    method = one_of("--method", method, METHODS)
    require((preference is None) != (difference is None), "Give either a preference or a difference")
    require(2 <= conditions <= _MOST_CONDITIONS, f"Give 2 to {_MOST_CONDITIONS} conditions")
    require(1 <= sources <= _MOST_SOURCES, f"Give 1 to {_MOST_SOURCES} sources")
    require(0 <= taste <= 3, "Give a taste of 0 to 3")
    require(0 < deviation < 1000, "Give a deviation above 0, in points of the scale")
    if preference is None:
        require(method in RATING_METHODS, "A difference is in points of a scale. Add a --method such as acr")
    else:
        require(0.5 < preference < 1, f"The preference is {preference:g}. Give a share above 0.5 and below 1")
    shown = f"{sources} source{'s' if sources > 1 else ''}"
    if preference is not None and method not in RATING_METHODS:
        trial = rankings.guessed_trial(preference, conditions, sources, taste, pairs=method == "pairs")
        task = f"compares every pair on {shown}" if method == "pairs" else f"ranks {shown}"
        scenario = f"A is ranked above B {preference:.1%} of the time, among {conditions} conditions, "
        scenario += f"and everyone {task}."
    else:
        lead = float(special.ndtri(preference)) * deviation * 2**0.5 if preference else difference or 0
        require(0 < lead < 1000, "Give a difference above 0, in points of the scale")
        trial = votes.guessed_trial(lead, deviation, conditions, sources, taste)
        scenario = f"A leads B by {lead:.2f} points, among {conditions} conditions. "
        scenario += f"Votes deviate by {deviation:g}, and everyone rates {shown}."
    return find_size(trial, scenario, power, studies, seed)


def plan_from_pilot(
    pilot: Rankings | Votes | Sequence[Rankings] | Sequence[Votes],
    *,
    pair: Sequence[str] = (),
    fit: str = "",
    power: float = 0.8,
    studies: int = STUDIES,
    seed: int = 0,
) -> Plan:
    """Plan for more people like the pilot's, to show that its leader beats the runner-up, or to part `pair`.

    Of several sets of rankings, or the votes on several sources, the one with the median gap is planned for,
    unless `fit` names one. `power`, `studies` and `seed` are as in `plan_from_guess`.
    """
    require(len(pair) in (0, 2) and len(set(pair)) == len(pair), "Name two different conditions as the pair")
    leads: list[Lead] = []
    unit = "in log-worth"
    for one in [pilot] if isinstance(pilot, Rankings | Votes) else pilot:
        if isinstance(one, Votes):
            leads, unit = [*leads, *votes.pilot_leads(one, pair)], "points"
        else:
            leads += rankings.pilot_leads(one, pair)
    wanted = " and ".join(pair) or "two conditions"
    require(bool(leads), f"In the pilot, no two people compared {wanted}. Check the names, or use a guess")
    chosen = [lead for lead in leads if fit.casefold() in ("", lead.fit.casefold())]
    require(bool(chosen), f"The pilot has no fit '{fit}'. Use one of: {', '.join(one.fit for one in leads)}")
    lead = sorted(chosen, key=lambda lead: lead.gap)[(len(chosen) - 1) // 2]
    require(lead.gap > 1e-6, f"In the pilot, {lead.better} and {lead.worse} are level. Plan from a guess")
    typical = f", the median of the pilot's {len(chosen)} fits" if len(chosen) > 1 else ""
    scenario = (
        f"People are drawn from the pilot, where {lead.better} leads {lead.worse} by {lead.gap:.2f} {unit} "
        f"({lead.fit}{typical}). A small pilot's gap is rough, and a leader's is often too large."
    )
    return find_size(lead.trial, scenario, power, studies, seed)
