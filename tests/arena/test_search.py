import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pointjury.arena.codec import Rate
from pointjury.arena.codec.search import search_rate


def search(rate, curve, target, encodes=8):
    tried = []
    found = search_rate(rate, lambda p: tried.append(p) or curve(p), target, tolerance=0.03, encodes=encodes)
    assert len(set(tried)) == len(tried)
    return found, tried


@given(st.floats(1, 2.4), st.floats(0.02, 0.98), st.floats(0, 0.08), st.floats(0, 3))
def test_a_bent_and_bumpy_curve_is_hit_in_eight_encodes(exponent, wanted, bump, bend):
    def curve(scale):
        return 0.002 + scale**exponent / (1 + bend * scale) * (1 + bump * math.sin(9 * scale))

    found, tried = search(Rate(low=0.001, high=1, log=True, start=0.37), curve, curve(wanted))
    assert curve(found) == pytest.approx(curve(wanted), rel=0.03)
    assert len(tried) <= 8


@given(st.lists(st.floats(0.01, 30), min_size=1, max_size=40, unique=True), st.floats(0.001, 50))
def test_among_steps_the_nearest_is_taken(rates, target):
    table = {f"model-{index}": bpp for index, bpp in enumerate(sorted(rates))}
    found, _ = search(Rate(steps=list(table)), table.get, target)
    nearest = min(abs(bpp - target) for bpp in rates)
    assert abs(table[found] - target) <= max(nearest, 0.03 * target) + 1e-12


@given(st.floats(0.02, 6))
def test_a_falling_whole_parameter_is_searched_like_a_qp(target):
    def curve(qp):
        return 8 * 2 ** (-qp / 6)

    found, tried = search(Rate(low=51, high=4, integer=True), curve, target)
    assert all(isinstance(qp, int) and 4 <= qp <= 51 for qp in tried)
    assert found == min(range(4, 52), key=lambda qp: abs(curve(qp) - target))
    assert len(tried) <= 5


@pytest.mark.parametrize(("target", "end"), [(100, 10), (1e-6, 1)])
def test_an_unreachable_target_gives_the_end_of_the_range_quickly(target, end):
    found, tried = search(Rate(low=1, high=10), lambda p: 0.01 * p * p, target)
    assert found == end
    assert len(tried) <= 3


def test_a_jump_over_the_target_gives_the_nearer_side():
    found, tried = search(Rate(low=0, high=1), lambda p: 0.9 if p < 0.3 else 2, 1)
    assert found < 0.3
    assert len(tried) <= 8
