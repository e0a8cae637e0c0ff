"""Probabilities and yes-or-no answers, for any predictor."""

from typing import Any

import numpy as np

from kgkeras.calibration import Calibration, examples
from kgkeras.errors import NotCalibratedError, proportion
from kgkeras.models.predictor import Predictor


class CalibratedPredictor(Predictor):
    """Adds `calibrate`, `predict_proba` and `classify`.

    Attributes:
        calibration: what `calibrate` returned, or None.
    """

    seed: int
    calibration: Calibration | None = None

    def calibrate(
        self,
        valid: Any,
        negatives: Any = None,
        base_rate: float | None = None,
        *,
        context: bool | None = None,
        skip_unknown: bool = False,
    ) -> Calibration:
        """Learns to turn scores into probabilities, and a threshold for each relation.

        ```python
        model.calibrate(valid, negatives="checked_false.csv")
        model.predict_proba([("Lyon", "part_of", "France")])
        ```

        Args:
            valid: true facts that the model was not trained on.
            negatives: false triples like those that you will ask about, or a sampler to make
                them. By default, each fact's head or tail is replaced by any entity.
            base_rate: the share of true triples among those that you will ask about. By
                default it is that among the given triples or, if they are sampled, 0.5.
            context: whether a score is read beside the scores of other answers and the
                entities' numbers of facts. By default, it is if that clearly helps in
                cross-validation. Without, a higher score is never less likely in a relation.
            skip_unknown: as in `rank`.
        """
        if base_rate is not None and proportion("base_rate", base_rate) in (0, 1):
            raise ValueError(f"`base_rate` must be above 0 and below 1. Received: {base_rate!r}")
        self.knowledge.require_facts("`calibrate`")
        rng, sampled = np.random.default_rng([self.seed, 5]), examples.is_sampled(negatives)
        scoring, knowledge = self._scoring(), self.knowledge
        triples = examples.gather(scoring, knowledge, valid, negatives, skip_unknown, rng)
        self.calibration = Calibration.fit(
            scoring, knowledge, triples, sampled, base_rate, context, rng
        )
        return self.calibration

    def predict_proba(self, triples: Any) -> np.ndarray:
        """Returns the probability that each row of triples is true, in order.

        Raises:
            NotCalibratedError: `calibrate` was not called since the weights last changed.
        """
        calibration, ids = self._current_calibration(), self.knowledge.encode(triples)
        return calibration.probabilities(self._scoring(), self.knowledge, ids)

    def classify(self, triples: Any, threshold: float | None = None) -> np.ndarray:
        """Returns whether each row of triples is judged true, in order.

        Args:
            triples: in any form that `read_triples` takes.
            threshold: the least probability for a yes. By default each relation has its own,
                in `calibration.thresholds`.
        """
        calibration, ids = self._current_calibration(), self.knowledge.encode(triples)
        chances = calibration.probabilities(self._scoring(), self.knowledge, ids)
        if threshold is None:
            return chances >= calibration.cuts()[ids[:, 1]]
        return chances >= proportion("threshold", threshold)

    def _current_calibration(self) -> Calibration:
        advice = (
            "Call model.calibrate(valid) with held-out true facts, and with `negatives=` if you "
            "know false ones."
        )
        if self.calibration is None:
            raise NotCalibratedError(f"The model is not calibrated. {advice}")
        if not self.calibration.probe.holds(self._scoring()):
            raise NotCalibratedError(f"The weights changed after calibration. {advice}")
        return self.calibration
