from collections import Counter
from itertools import combinations, pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pointjury.errors import PointjuryError
from pointjury.study.config.study_toml import StudyConfig
from pointjury.study.design.planner import Planner, expected_session
from tests.server.studies import make_manifest


def planner(sources, conditions, seed=1, **design):
    manifest = make_manifest([f"s{n}" for n in range(sources)], [f"c{n}" for n in range(conditions)])
    return Planner(StudyConfig(seed=seed, design=design), manifest)


def pages(plans, source="s0", criterion="quality"):
    return [q.conditions for plan in plans for q in plan if (q.source, q.criterion) == (source, criterion)]


def plans(planner, seats):
    return [planner.questions(seat) for seat in range(seats)]


def places(orders):
    return Counter(place for order in orders for place in enumerate(order))


@given(st.integers(2, 7), st.integers(0, 99))
def test_every_card_takes_every_position_and_follows_every_other_equally(cards, seed):
    shown = pages(plans(planner(2, cards, seed), 2 * cards))
    assert set(places(shown[:cards]).values()) == {1}
    neighbours = Counter(pair for order in shown for pair in pairwise(order))
    assert len(neighbours) == cards * (cards - 1) and set(neighbours.values()) == {2}


@given(st.integers(1, 9))
def test_every_source_takes_every_place_in_each_part_and_quality_comes_first(sources):
    everyone = plans(planner(sources, 3), sources)
    assert set(places([(q.criterion, q.source) for q in plan] for plan in everyone).values()) == {1}
    assert {tuple(q.criterion for q in plan) for plan in everyone} == {
        ("quality",) * sources + ("similarity",) * sources
    }


def test_quality_comes_first_however_the_criteria_are_listed():
    assert StudyConfig(criteria=["Similarity", "quality"]).criteria == ["quality", "similarity"]


def test_counterbalancing_alternates_the_first_part():
    first = [plan[0].criterion for plan in plans(planner(2, 3, counterbalance=True), 4)]
    assert first == ["quality", "similarity"] * 2


@given(st.integers(3, 16), st.data())
def test_card_subsets_are_balanced_and_connect_as_early_as_possible(conditions, data):
    cards = data.draw(st.integers(2, conditions - 1))
    everyone = plans(planner(1, conditions, max_cards=cards, cover_conditions=False), 3 * conditions)
    shown = pages(everyone)
    assert all(len(set(page)) == cards for page in shown)
    assert len(places(shown)) == conditions * cards and set(places(shown).values()) == {3}
    assert [set(page) for page in shown] == [set(page) for page in pages(everyone, criterion="similarity")]
    linked = set(shown[0])
    for page in shown[1 : -(-(conditions - 1) // (cards - 1))]:
        assert linked & set(page)
        linked |= set(page)
    assert len(linked) == conditions


@pytest.mark.parametrize(("conditions", "cards", "spread"), [(7, 2, 0), (8, 2, 0), (7, 3, 0), (12, 7, 2)])
def test_every_pair_meets_about_equally_often(conditions, cards, spread):
    shown = pages(
        plans(planner(1, conditions, max_cards=cards, cover_conditions=False), conditions * (conditions - 1))
    )
    met = Counter(pair for page in shown for pair in combinations(sorted(page), 2))
    assert len(met) == conditions * (conditions - 1) // 2
    assert max(met.values()) - min(met.values()) <= spread


@given(st.integers(2, 12), st.data())
def test_source_subsets_stay_level_and_keep_the_cards_balanced(sources, data):
    each = data.draw(st.integers(1, sources - 1))
    everyone = plans(planner(sources, 3, max_sources=each), 3 * sources)
    seen = Counter({f"s{n}": 0 for n in range(sources)})
    for plan in everyone:
        assert len(plan) == 2 * each and len({q.source for q in plan}) == each
        seen.update(q.source for q in plan[:each])
        assert max(seen.values()) - min(seen.values()) <= 1
    assert all(set(places(pages(everyone, source)).values()) == {each} for source in seen)
    assert set(places([q.source for q in plan[:each]] for plan in everyone).values()) == {3}


def test_hidden_reference_and_repeats():
    plan = planner(3, 3, hidden_reference=True, repeats=1).questions(0)
    assert [q.repeat for q in plan] == [False, False, False, True] * 2
    assert all(sorted(q.conditions) == ["c0", "c1", "c2", "reference"] for q in plan)
    first, again = plan[0], plan[3]
    assert (again.source, again.criterion) == (first.source, first.criterion)
    assert all(a != b for a, b in zip(first.conditions, again.conditions, strict=True))


def test_seven_cards_at_most_by_default():
    assert {len(q.conditions) for q in planner(2, 7, hidden_reference=True).questions(0)} == {7}


def test_the_seed_decides_the_plan_and_the_order_of_rows_does_not():
    def plan(seed, sources, conditions):
        return plans(Planner(StudyConfig(seed=seed), make_manifest(sources, conditions)), 3)

    assert plan(1, "abc", "vwxyz") == plan(1, "cba", "zyxwv") != plan(2, "abc", "vwxyz")


def test_a_single_condition_cannot_be_ranked():
    with pytest.raises(PointjuryError, match="hidden_reference = true"):
        planner(2, 1)
    assert len(planner(2, 1, hidden_reference=True).questions(0)) == 4


def test_expected_session_counts_each_download_once():
    # Two sources of three stimuli and a reference, and three practice cards, of 1000 bytes each.
    assert expected_session(StudyConfig(), make_manifest()) == (4, 11_000, pytest.approx(220 / 60))
    quality = StudyConfig(criteria=["quality"], design={"max_sources": 1}, page={"practice": False})
    assert expected_session(quality, make_manifest())[:2] == (1, 3000)


def test_the_time_and_download_that_people_are_told_include_the_checks():
    def told(**checks):
        config = StudyConfig(criteria=["quality"], page={"practice": False}, checks=checks)
        return expected_session(config, make_manifest())

    assert told() == (2, 6000, pytest.approx(170 / 60))
    assert told(gold=2, traps=1) == (5, 8000, pytest.approx(230 / 60))
    assert told(acuity=True) == (2, 6000, pytest.approx(230 / 60))  # With the bank card before it.
