"""How training went, and how far the probabilities can be trusted."""

from typing import Any

import numpy as np

from kgkeras.calibration import examples
from kgkeras.models.calibrated import CalibratedPredictor
from kgkeras.plots.style import BLUE, GREY, ORANGE, new_figure


def training_curves(history: Any) -> Any:
    """Draws the loss of each epoch and, if there are any, the validation metrics.

    ```python
    kg.plots.training_curves(model.fit(train, validation_data=valid)).savefig("training.png")
    ```

    Args:
        history: what `fit` returned.
    """
    logs, epochs = history.history, np.add(history.epoch, 1)
    if "loss" not in logs:
        raise ValueError("The history has no epochs.")
    names = [name for name in logs if name.startswith("val_") and name != "val_mr"]
    names.sort(key=lambda name: (len(name), name))  # MRR, then the cuts by their size.
    figure, axes = new_figure(9 if names else 5, 3.4, 1 + bool(names))
    axes[0].plot(epochs, logs["loss"], color=BLUE, marker="." * (len(epochs) < 30))
    axes[0].set(ylabel="loss", title="Training")
    if names:
        validated = getattr(history, "validated_epochs", epochs)
        for name in names:
            axes[1].plot(validated, logs[name], marker=".", label=name.removeprefix("val_"))
        if kept := getattr(history, "kept_epoch", None):
            axes[1].axvline(kept, color=GREY, linestyle=":", label="kept epoch")
        axes[1].set(title="Validation", ylim=(0, None))
        axes[1].legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    for panel in axes:
        panel.set_xlabel("epoch")
        panel.locator_params("x", integer=True)
    return figure


def calibration_curve(
    model: CalibratedPredictor, facts: Any, negatives: Any = None, bins: int = 10
) -> Any:
    """Draws how often triples are true against the probability that the model gives them.

    ```python
    kg.plots.calibration_curve(model, test).savefig("calibration.png")
    ```

    True and false triples are weighted to the calibration's base rate.

    Args:
        model: a calibrated model.
        facts: true facts on which it was neither trained nor calibrated.
        negatives: as in `calibrate`.
        bins: the number of ranges of probability.
    """
    calibration = model._current_calibration()
    scoring, knowledge = model._scoring(), model.knowledge
    rng = np.random.default_rng(model.seed)
    true, false = examples.gather(scoring, knowledge, facts, negatives, False, rng)
    chances = calibration.probabilities(scoring, knowledge, np.vstack([true, false]))
    truth, rate = np.arange(len(chances)) < len(true), calibration.base_rate
    weights = np.where(truth, rate / len(true), (1 - rate) / len(false))
    mass, said, seen = (
        np.histogram(chances, bins, (0, 1), weights=weights * x)[0] for x in (1, chances, truth)
    )
    filled, error = mass > 0, np.abs(said - seen).sum()

    figure, (top, bottom) = new_figure(4.6, 5.4, nrows=2, sharex=True, height_ratios=(4, 1))
    top.plot([0, 1], [0, 1], color=GREY, linestyle=":")
    top.plot(said[filled] / mass[filled], seen[filled] / mass[filled], color=BLUE, marker="o")
    top.set(ylabel="share that is true", title=f"Calibration error {error:.3f}")
    bottom.bar((np.arange(bins) + 0.5) / bins, mass, 0.9 / bins, color=ORANGE)
    bottom.set(xlabel="predicted probability", ylabel="share of triples")
    return figure
