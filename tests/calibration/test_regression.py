import numpy as np
import pytest

from kgkeras.calibration import regression


def simulated(lines, size=8000):
    rng = np.random.default_rng(0)
    lines = np.array(lines, float)
    rows, relations = rng.normal(5, 2, (size, 2)), rng.integers(len(lines), size=size)
    odds = (lines[relations, :2] * rows).sum(1) + lines[relations, 2]
    return rows, relations, rng.random(size) < 1 / (1 + np.exp(-odds))


def test_each_relation_gets_its_own_line_and_an_unseen_one_the_shared():
    lines = [[1, 0, -5], [0.5, -0.5, 1]]
    found = regression.fit_lines(*simulated(lines), count=3)
    np.testing.assert_allclose(found, [*lines, np.mean(lines, axis=0)], atol=0.3, rtol=0.05)


@pytest.mark.parametrize("second", [0, 0.5])
def test_context_is_used_only_where_it_helps(second):
    assert regression.context_helps(*simulated([[1, second, -6]], 2000), 1) == bool(second)


def test_a_threshold_moves_only_for_a_clear_gain():
    chances = np.tile(np.arange(100) / 100 + 0.005, 3)
    relations = np.repeat([0, 1, 2], 100)
    truth = chances > np.array([0.8, 0.52, 0])[relations]
    found = regression.fit_thresholds(chances, relations, truth, np.ones(300), 4)
    assert found == pytest.approx([0.8, 0.5, 0.5, 0.5])


def test_constant_scores_give_the_share_of_true_triples():
    truth = np.arange(400) < 100
    lines = regression.fit_lines(np.zeros((400, 1)), np.zeros(400, int), truth, 1)
    assert lines[0] == pytest.approx([0, np.log(1 / 3)], abs=0.01)
