"""What `calibrate` learns, and how it is used and stored."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from kgkeras.calibration import regression
from kgkeras.calibration.evidence import WITH_CONTEXT, choose_rivals, evidence
from kgkeras.data.knowledge import Knowledge
from kgkeras.evaluation.probe import Probe
from kgkeras.evaluation.scoring import Scoring

_FILE = "calibration.npz"


@dataclass(frozen=True, repr=False, eq=False)
class Calibration:
    """The result of `calibrate`. Print it to see what the probabilities assume.

    Attributes:
        base_rate: the share of true triples among those that will be asked about.
        sampled: whether the false triples were sampled, and not given.
        thresholds: by relation, the probability from which `classify` says yes. You may
            change them.
    """

    base_rate: float
    sampled: bool
    thresholds: pd.Series
    lines: np.ndarray
    rivals: np.ndarray
    probe: Probe

    @classmethod
    def fit(
        cls,
        scoring: Scoring,
        knowledge: Knowledge,
        triples: tuple[np.ndarray, np.ndarray],
        sampled: bool,
        base_rate: float | None,
        context: bool | None,
        rng: np.random.Generator,
    ) -> "Calibration":
        """Takes true id triples and false ones."""
        ids, count = np.vstack(triples), len(knowledge.relations)
        relations, truth = ids[:, 1], np.arange(len(ids)) < len(triples[0])
        rivals = choose_rivals(knowledge, rng)[: 0 if context is False else None]
        rows = evidence(scoring, knowledge, ids, rivals)
        if context is None and not regression.context_helps(rows, relations, truth, count):
            rows, rivals = rows[:, :1], rivals[:0]

        share = float(truth.mean())
        if base_rate is None:
            base_rate = 0.5 if sampled else share
        lines = regression.fit_lines(rows, relations, truth, count)
        lines[:, -1] += logit(base_rate) - logit(share)  # Bayes's rule, for another prior.
        chances = expit(regression.log_odds(lines, rows, relations))
        weights = np.where(truth, base_rate / share, (1 - base_rate) / (1 - share))
        cuts = regression.fit_thresholds(chances, relations, truth, weights, count)
        probe = Probe.of(scoring, ids)
        return cls(float(base_rate), sampled, _by_label(cuts, knowledge), lines, rivals, probe)

    @property
    def context(self) -> bool:
        """Whether a probability depends on more than the triple's relation and score."""
        return bool(len(self.rivals))

    def probabilities(self, scoring: Scoring, knowledge: Knowledge, ids: np.ndarray) -> np.ndarray:
        rows = evidence(scoring, knowledge, ids, self.rivals)
        return expit(regression.log_odds(self.lines, rows, ids[:, 1]))

    def without_facts(self, scoring: Scoring, knowledge: Knowledge) -> "Calibration":
        """Returns a copy whose probe is of random triples."""
        if self.context:
            raise ValueError(
                "The calibration reads the training facts. To save the model without them, "
                "first calibrate it with context=False."
            )
        sizes = list(map(len, knowledge.by_column()))
        triples = np.random.default_rng(0).integers(sizes, size=self.probe.triples.shape)
        return replace(self, probe=Probe.of(scoring, triples))

    def cuts(self) -> np.ndarray:
        """Returns the thresholds by relation id. The user may have changed them."""
        for label in self.thresholds.index[len(self.lines) :]:
            raise ValueError(f'`calibration.thresholds` has "{label}", which is no relation.')
        return self.thresholds.to_numpy(float)

    def __repr__(self) -> str:
        return (
            f"<Calibration: base rate {self.base_rate:.3g}, against "
            f"{'sampled' if self.sampled else 'given'} false triples, on the score "
            f"{'in context' if self.context else 'alone'}>"
        )

    def save(self, folder: Path) -> None:
        arrays = {**vars(self), "thresholds": self.cuts(), **self.probe._asdict()}
        del arrays["probe"]
        np.savez(folder / _FILE, **arrays)

    @classmethod
    def load(cls, folder: Path, knowledge: Knowledge) -> "Calibration | None":
        if not (folder / _FILE).exists():
            return None
        with np.load(folder / _FILE, allow_pickle=False) as file:
            rate, sampled, cuts, lines, rivals = (
                file[name] for name in ("base_rate", "sampled", "thresholds", "lines", "rivals")
            )
            probe = Probe(*(file[name] for name in Probe._fields))
        shape = len(knowledge.relations), 1 + (WITH_CONTEXT if len(rivals) else 1)
        if lines.shape != shape or not np.isin(rivals, range(len(knowledge.entities))).all():
            raise ValueError(f"The file is damaged: {_FILE} does not match its labels.")
        return cls(float(rate), bool(sampled), _by_label(cuts, knowledge), lines, rivals, probe)


def _by_label(values: np.ndarray, knowledge: Knowledge) -> pd.Series:
    labels = knowledge.relations.decode(np.arange(len(knowledge.relations)))
    return pd.Series(values, labels.rename("relation"), name="threshold")
