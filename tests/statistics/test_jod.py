import numpy as np
import pytest
from scipy import optimize, stats

from benchmarks.rating_panels import jod_coverage
from pointjury.analysis.formats.read import read_rankings
from pointjury.analysis.rankings import Rankings
from pointjury.analysis.scores.thurstone import fit_jod
from pointjury.analysis.scores.wins import count_wins
from pointjury.errors import PointjuryError


def test_one_jod_is_three_preferences_in_four():
    assert np.ptp(fit_jod(Rankings("x", "ab", [[1, 2], [2, 1]], [75, 25]), prior=0).jod) == pytest.approx(1)
    assert np.ptp(fit_jod(Rankings("x", "ab", [[1, 2], [1, 1]], [50, 50]), prior=0).jod) == pytest.approx(1)


@pytest.mark.parametrize("people", [1, 2, 30, 5000])
def test_a_unanimous_ladder_stays_finite_and_in_order(people):
    ladder = Rankings("x", "abcd", [[1, 2, 0, 0], [0, 1, 2, 0], [0, 0, 1, 2], [1, 0, 0, 2]], [people] * 4)
    assert (np.diff(fit_jod(ladder).jod) < 0).all()
    with pytest.raises(PointjuryError, match="no finite JODs"):
        fit_jod(ladder, prior=0)


def test_real_pairs_match_a_direct_maximum_likelihood(data):
    checked = 0
    for rankings in read_rankings(data / "subjective/pwcmp/tmo-pairwise.csv").sets:
        wins = count_wins(rankings)[0]

        def cost(jod, wins=wins):
            return jod.mean() ** 2 - (wins * stats.norm.logcdf(jod[:, None] - jod, scale=1.4826)).sum()

        direct = optimize.minimize(cost, np.zeros(len(wins))).x
        np.testing.assert_allclose(fit_jod(rankings, prior=0).jod, direct, atol=1e-3)
        reduced = fit_jod(rankings)
        assert (np.abs(reduced.jod - direct) < reduced.se).all()
        checked += 1
    assert checked == 5


def test_intervals_cover():
    assert 0.93 <= jod_coverage(100, items=12, spread=8, people=24) <= 0.97
