"""Who gets which questions, where a source needs several."""

from collections import Counter
from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse.csgraph import connected_components

from pointjury.study.config.study_toml import StudyConfig
from pointjury.study.design.order import interleaved
from pointjury.study.design.planner import INTRODUCTION_SECONDS, Planner, expected_judgements
from pointjury.study.design.rates import matched_rates
from tests.server.studies import make_manifest

few = settings(max_examples=10)


def planner(method, sources, conditions, **design):
    manifest = make_manifest([f"s{n}" for n in range(sources)], [f"c{n}" for n in range(conditions)])
    criteria = ["similarity" if method in ("dsis", "ccr") else "quality"]
    return Planner(StudyConfig(method=method, criteria=criteria, design=design), manifest)


def with_rates(codecs, rates):
    """One source whose conditions are named codec-rate, with bitrates that miss their targets a little."""
    manifest = make_manifest(["s"], [f"{codec}-{rate}" for codec in range(codecs) for rate in range(rates)])
    for stimulus in manifest.sources[0].stimuli:
        stimulus.codec, rate = stimulus.condition.split("-")
        stimulus.bpp = 0.1 * 2 ** int(rate) * (1 + 0.07 * ((int(stimulus.codec) + int(rate)) % 4))
    return manifest


def linked(sets):
    index = {item: n for n, item in enumerate({item for items in sets for item in items})}
    graph = np.zeros((len(index), len(index)))
    for items in sets:
        for a, b in pairwise(items):
            graph[index[a], index[b]] = 1
    return connected_components(graph, directed=False)[0] == 1


def spread(counts):
    return max(counts.values()) - min(counts.values())


def follows_itself(plan):
    return any(a.source == b.source for a, b in pairwise(plan))


@given(st.lists(st.integers(1, 9), min_size=1, max_size=5), st.integers(0, 99))
def test_a_pile_follows_itself_only_as_often_as_it_must(sizes, seed):
    order = interleaved([[pile] * size for pile, size in enumerate(sizes)], None, seed)
    assert Counter(order) == dict(enumerate(sizes))
    assert sum(a == b for a, b in pairwise(order)) == max(0, 2 * max(sizes) - sum(sizes) - 1)


@pytest.mark.parametrize(("method", "each"), [("acr", 6), ("dsis", 5), ("ccr", 5), ("pairs", 10)])
def test_everyone_gets_everything_in_an_order_of_their_own(method, each):
    plans = [planner(method, 3, 5, repeats=2).questions(seat) for seat in range(6)]
    for plan in plans:
        assert len({(q.source, frozenset(q.conditions)) for q in plan}) == 3 * each == len(plan) - 2
        assert not follows_itself(plan)
    assert len(set(map(tuple, plans))) == 6


@few
@given(st.sampled_from(["acr", "dsis", "ccr"]), st.integers(2, 12), st.integers(2, 20), st.integers(5, 12))
def test_shares_of_ratings_fit_the_session_and_are_level_and_connected(method, sources, conditions, minutes):
    design = planner(method, sources, conditions, session_minutes=minutes)
    plans = [design.questions(seat) for seat in range(60)]
    for plan in plans:
        assert INTRODUCTION_SECONDS + len(plan) * design.seconds("s0", 1) <= 60 * minutes
        assert len({(q.source, q.conditions) for q in plan}) == len(plan) and not follows_itself(plan)
        if method == "acr":
            assert {q.source for q in plan if q.conditions == ("reference",)} == {q.source for q in plan}
    rated = [[(q.source, *q.conditions) for q in plan if q.conditions != ("reference",)] for plan in plans]
    counts = Counter(stimulus for stimuli in rated for stimulus in stimuli)
    assert len(counts) == sources * conditions and spread(counts) <= 2 and linked(rated)


@pytest.mark.parametrize("minutes", [0, 5])
def test_the_reference_takes_each_side_equally_often(minutes):
    for method, sides_each in (("dsis", 1), ("ccr", 2)):
        design = planner(method, 6, 5, session_minutes=minutes)
        plans = [design.questions(seat) for seat in range(12)]
        assert {len({q.details["reference_side"] for q in plan}) for plan in plans} == {sides_each}
        counts = Counter((q.source, q.conditions, q.details["reference_side"]) for p in plans for q in p)
        assert len(counts) == 2 * 6 * 5 and spread(counts) == 0


@few
@given(st.integers(1, 6), st.integers(2, 13), st.integers(4, 30))
def test_shares_of_pairs_are_level_change_sides_and_link_each_persons_conditions(
    sources, conditions, minutes
):
    design = planner("pairs", sources, conditions, session_minutes=minutes)
    shown = Counter()
    for seat in range(30):
        plan = design.questions(seat)
        assert INTRODUCTION_SECONDS + len(plan) * design.seconds("s0", 2) <= 60 * minutes
        pairs = [question.conditions for question in plan if question.source == "s0"]
        assert len(set(map(frozenset, pairs))) == len(pairs)
        if len(pairs) >= conditions:
            assert linked(pairs) and len({name for pair in pairs for name in pair}) == conditions
        shown.update(pairs)
    sides = [(shown[a, b], shown[b, a]) for a, b in combinations(design.conditions["s0"], 2)]
    assert np.ptp(np.sum(sides, axis=1)) <= 1 and np.abs(np.diff(sides)).max() <= 1


@few
@given(st.integers(3, 20), st.data())
def test_ranking_pages_cover_a_source_and_stay_level(conditions, data):
    cards = data.draw(st.integers(2, min(8, conditions - 1)))
    design = planner("rank", 1, conditions, max_cards=cards)
    plans = [[question.conditions for question in design.questions(seat)] for seat in range(30)]
    for pages in plans:
        assert len(pages) == -(-conditions // cards) and {len(set(page)) for page in pages} == {cards}
        assert len(set().union(*pages)) == conditions
    pages = [page for plan in plans for page in plan]
    assert linked(pages) and spread(Counter(name for page in pages for name in page)) <= 1
    assert spread(Counter(place for page in pages for place in enumerate(page))) <= 4


def test_a_short_session_deals_ranking_pages_in_turn():
    design = planner("rank", 2, 30, max_cards=5, session_minutes=5)
    pages = [q.conditions for seat in range(30) for q in design.questions(seat) if q.source == "s0"]
    assert len(pages) == 60 and set(Counter(name for page in pages for name in page).values()) == {10}


@few
@given(st.integers(2, 5), st.integers(2, 6), st.integers(2, 8))
def test_codecs_at_one_rate_meet_and_each_person_links_the_rates(codecs, rates, cards):
    config = StudyConfig(criteria=["quality"], design={"max_cards": cards, "session_minutes": 0})
    design, met = Planner(config, with_rates(codecs, rates)), set()
    at_rate = [{f"{codec}-{rate}" for codec in range(codecs)} for rate in range(rates)]
    for seat in range(12):
        pages = [question.conditions for question in design.questions(seat)]
        assert linked(pages) and len(set().union(*pages)) == codecs * rates
        assert codecs > cards or all(any(names <= set(page) for page in pages) for names in at_rate)
        met |= {pair for page in pages for pair in combinations(sorted(page), 2)}
    assert all(pair in met for names in at_rate for pair in combinations(sorted(names), 2))


def test_rates_are_matched_despite_gaps_and_missing_bitrates():
    stimuli = [s for s in with_rates(3, 3).sources[0].stimuli if s.condition != "2-0"]
    stimuli[-1].bpp = None
    assert matched_rates(stimuli) == [["0-0", "1-0"], ["0-1", "1-1", "2-1"], ["0-2", "1-2"], ["2-2"]]
    assert matched_rates(with_rates(1, 5).sources[0].stimuli) == []


def test_the_judgements_of_thirty_people():
    manifest = make_manifest("abcdef", "vwxyz")
    assert expected_judgements(StudyConfig(method="dsis"), manifest, 30) == (30, 30)
    assert expected_judgements(StudyConfig(method="dsis", design={"session_minutes": 5}), manifest, 30) == (
        15,
        15,
    )
    assert expected_judgements(StudyConfig(method="pairs"), manifest, 30) == (120, 120)
