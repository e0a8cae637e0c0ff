import io

import keras
import numpy as np
import pytest

import kgkeras as kg
from kgkeras.plots.style import short


def drawn(figure):
    figure.savefig(io.BytesIO(), format="png", dpi=40)
    return figure.axes


def test_validation_metrics_stand_at_their_epochs(splits):
    model = kg.models.TransEPlus(splits.train, dim=4)
    history = model.fit(splits.train, validation_data=splits.valid, epochs=5, validation_freq=2)
    loss, metrics = drawn(kg.plots.training_curves(history))
    assert list(loss.lines[0].get_ydata()) == history.history["loss"]
    assert metrics.lines[0].get_xydata().T.tolist() == [[2, 4], history.history["val_mrr"]]
    (empty := keras.callbacks.History()).on_train_begin()
    with pytest.raises(ValueError, match="no epochs"):
        kg.plots.training_curves(empty)


def test_the_bars_average_to_the_metrics(trained, splits):
    whole = trained.evaluate(splits.test, return_dict=True, verbose=0)
    sizes = splits.test.to_frame()["relation"].value_counts()
    (panel,) = drawn(kg.plots.metrics_by_relation(trained, splits.test))
    widths = [bar.get_width() for bar in panel.patches]
    assert np.average(widths, weights=np.tile(sizes, 2)) == pytest.approx(whole["mrr"])
    (panel,) = drawn(kg.plots.metrics_by_degree(trained, splits.test, "mr"))
    heights, counts = (
        [b.get_height() for b in panel.patches],
        [int(t.get_text()) for t in panel.texts],
    )
    assert np.average(heights, weights=counts) == pytest.approx(whole["mr"])


def test_the_calibration_curve_is_weighted_to_the_base_rate(trained, splits):
    model = trained.extend(list(splits.train)[:1])
    model.calibrate(splits.valid, base_rate=0.2)
    curve, shares = drawn(kg.plots.calibration_curve(model, splits.test))
    heights = np.array([bar.get_height() for bar in shares.patches])
    assert curve.lines[1].get_ydata() @ heights[heights > 0] == pytest.approx(0.2)


def test_the_map_and_the_neighbourhood_show_labels_as_text(trained):
    groups = {f"e{i}": f"_$team^{i % 5}^$" for i in range(40)}
    (panel,) = drawn(figure := kg.plots.embedding_map(trained, groups=groups))
    assert sum(len(dots.get_offsets()) for dots in panel.collections) == 40
    assert {text.get_text() for text in figure.legends[0].texts} == set(groups.values())
    (panel,) = drawn(kg.plots.neighborhood(trained, "e0", "teammate", "e5"))
    assert {"e0", "e5", "teammate"} < {text.get_text() for text in panel.texts}


def test_a_long_label_keeps_its_end():
    assert short("http://example.org/a/long/path/Lyon", 20) == "…/Lyon"
    assert short("北" * 30 + "1", 12) == "北北…北北北1"
