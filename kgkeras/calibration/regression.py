"""A logistic regression and a threshold for each relation."""

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_curve
from sklearn.model_selection import StratifiedKFold

from kgkeras.data.runs import positions_by_key

# The penalty on what all relations share is this many times wider than that on a relation's own.
_SHARED_FREEDOM = 3.0
_FOLDS = 4
_MOST_ROWS_TO_COMPARE = 10_000
_STANDARD_ERRORS = 2


def fit_lines(rows: np.ndarray, relations: np.ndarray, truth: np.ndarray, count: int) -> np.ndarray:
    """Returns the slopes and then the intercept of each of `count` relations.

    Each is what all relations share, plus a departure of its own that a penalty keeps small.
    So a relation with few examples, or none, follows the others.
    """
    center, spread = rows.mean(axis=0), rows.std(axis=0)
    spread[spread <= 1e-6 * np.abs(center)] = np.inf
    # Scaled up, a column of context that is mostly near 0 would make rare triples wildly certain.
    spread[2:] = spread[2:].clip(1)
    values = np.column_stack([(rows - center) / spread, np.ones(len(rows))])
    size, width = values.shape
    columns = relations[:, None] * width + np.arange(width)
    own = sparse.csr_array(
        (values.ravel(), columns.ravel(), np.arange(size + 1) * width), (size, count * width)
    )
    design = sparse.hstack([sparse.csr_array(_SHARED_FREEDOM * values), own], "csr")
    regression = LogisticRegression(solver="newton-cg", fit_intercept=False, tol=1e-5)
    weights = regression.fit(design, truth).coef_.reshape(-1, width)
    lines = _SHARED_FREEDOM * weights[0] + weights[1:]
    if width == 2:  # On the score alone, a higher score must never be less likely.
        lines[:, 0] = lines[:, 0].clip(0)
    slopes = lines[:, :-1] / spread
    return np.column_stack([slopes, lines[:, -1] - slopes @ center])


def log_odds(lines: np.ndarray, rows: np.ndarray, relations: np.ndarray) -> np.ndarray:
    return (lines[relations, :-1] * rows).sum(axis=1) + lines[relations, -1]


def context_helps(rows: np.ndarray, relations: np.ndarray, truth: np.ndarray, count: int) -> bool:
    """Whether all the columns clearly beat the first alone, in cross-validated log loss."""
    some = np.random.default_rng(0).permutation(len(rows))[:_MOST_ROWS_TO_COMPARE]
    rows, relations, truth = rows[some], relations[some], truth[some]
    if np.bincount(truth, minlength=2).min() < _FOLDS**2:
        return False
    gains = np.zeros(len(rows))
    for seen, unseen in StratifiedKFold(_FOLDS).split(rows, truth):
        for sign, columns in ((1, rows[:, :1]), (-1, rows)):
            lines = fit_lines(columns[seen], relations[seen], truth[seen], count)
            odds = log_odds(lines, columns[unseen], relations[unseen])
            gains[unseen] += sign * np.logaddexp(0, np.where(truth[unseen], -odds, odds))
    return bool(gains.mean() > _STANDARD_ERRORS * gains.std() / len(gains) ** 0.5)


def fit_thresholds(
    chances: np.ndarray, relations: np.ndarray, truth: np.ndarray, weights: np.ndarray, count: int
) -> np.ndarray:
    """Returns each relation's most accurate threshold, or 0.5 if chance explains the gain."""
    thresholds = np.full(count, 0.5)
    for rows in positions_by_key(relations):
        chance, true, weight = chances[rows], truth[rows], weights[rows]
        if true.all() or not true.any():
            continue
        alarms, hits, cuts = roc_curve(true, chance, sample_weight=weight)
        best = cuts[np.argmax(hits * weight[true].sum() - alarms * weight[~true].sum())]
        best = (min(best, 1.0) + chance[chance < best].max(initial=0)) / 2
        gains = weight * (((chance >= best) == true) * 1.0 - ((chance >= 0.5) == true))
        if gains.sum() > _STANDARD_ERRORS * np.linalg.norm(gains):
            thresholds[relations[rows[0]]] = best
    return thresholds
