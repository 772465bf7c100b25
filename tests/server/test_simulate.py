import numpy as np
import pandas as pd
import pytest

from pointjury.errors import PointjuryError
from pointjury.study.answers import read_answers, read_participants
from pointjury.study.answers.lock import seen_stimuli
from pointjury.study.simulate import simulate_answers, simulated_worths
from tests.server.people import finish, joined
from tests.server.studies import make_study

SHOWN = ["criterion", "source", "condition", "shown_position", "question", "repeat"]


def test_simulated_people_follow_the_real_design_and_never_mix_with_real_ones(launch):
    app = launch("[design]\nmax_cards = 2\nrepeats = 1\n[recruiting]\nmax_participants = 3")
    folder = app.study.folder
    assert simulate_answers(folder, 3) == 3
    assert read_answers(folder).empty and not seen_stimuli(folder)
    for _ in range(3):
        finish(joined(app))
    real, simulated = read_answers(folder), read_answers(folder, simulated=True)
    assert set(real.participant) == {"p0001", "p0002", "p0003"}
    assert set(simulated.participant) == {"sim0001", "sim0002", "sim0003"}
    pd.testing.assert_frame_equal(real[SHOWN], simulated[SHOWN])
    assert simulate_answers(folder, 2, replace=True) == 2
    pd.testing.assert_frame_equal(read_answers(folder), real)


def test_preferences_follow_the_metrics(tmp_path):
    folder = make_study(tmp_path, "[design]\nhidden_reference = true\nties = false")
    simulate_answers(folder, 60)
    rows = read_answers(folder, simulated=True)
    for _, cards in rows.groupby(["criterion", "source"]):
        order = cards.groupby("condition")["rank"].mean().sort_values().index.tolist()
        assert order == ["reference", "vpcc", "gpcc", "draco"]
    assert (rows.groupby(["participant", "question"])["rank"].nunique() == 4).all()
    assert read_participants(folder, simulated=True).finished.all()


def test_a_seed_fixes_every_column_however_the_people_are_added(tmp_path):
    one, two, other = (make_study(tmp_path / name) for name in "abc")
    simulate_answers(one, 6, seed=3)
    assert [simulate_answers(two, people, seed=3) for people in (2, 4)] == [2, 6]
    simulate_answers(other, 6, seed=4)
    for read in (read_answers, read_participants):
        pd.testing.assert_frame_equal(read(one, simulated=True), read(two, simulated=True))
        assert not read(one, simulated=True).equals(read(other, simulated=True))


def test_answers_to_stimuli_that_no_longer_exist_are_dropped(tmp_path):
    simulate_answers(make_study(tmp_path), 3)
    assert simulate_answers(make_study(tmp_path, conditions=["a", "b"]), 2) == 2
    assert set(read_answers(tmp_path, simulated=True).condition) == {"a", "b"}


def test_lossless_and_undefined_metrics_give_finite_worths():
    metrics = {"source": "s", "condition": list("abc"), "d1_psnr": [np.inf, 60, 50], "y_psnr": np.nan}
    worths = simulated_worths(pd.DataFrame(metrics))
    ordered = [worths["similarity", "s", name] for name in ("reference", "a", "b", "c")]
    assert np.isfinite(ordered).all() and (np.diff(ordered) < 0).all()


def test_the_number_of_people_is_bounded(tmp_path):
    with pytest.raises(PointjuryError, match="from 1 to 100000"):
        simulate_answers(tmp_path, 10**9)
