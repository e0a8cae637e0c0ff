import zipfile

import h5py
import keras
import numpy as np
import pytest

import kgkeras as kg
from kgkeras.backend import pieces
from kgkeras.errors import DataWarning
from kgkeras.models import capacity, schedule
from tests.helpers import same_weights


def test_a_table_is_drawn_and_saved_in_pieces(graph, tmp_path, monkeypatch):
    monkeypatch.setattr(pieces, "_NUMBERS", 100)
    model, twin = (kg.models.LinkPredictor(graph, dim=8, initializer=0.5) for _ in range(2))
    assert same_weights(model, twin)
    first = model.embeddings().to_numpy()
    assert len(np.unique(first)) == first.size
    assert 0.4 < np.abs(first).max() <= 0.5

    model.compile("adam")
    model.fit(graph, epochs=1, verbose=0)
    model.save(tmp_path / "m.keras")
    with h5py.File(zipfile.ZipFile(tmp_path / "m.keras").open("model.weights.h5")) as file:
        sizes = []
        file.visititems(lambda _, item: sizes.append(getattr(item, "size", 0)))
    assert max(sizes) <= 100
    monkeypatch.undo()
    loaded = keras.saving.load_model(tmp_path / "m.keras")
    for each in (model, loaded):
        each.fit(graph, epochs=1, verbose=0)
    assert same_weights(model, loaded)


def test_weights_of_another_size_are_refused(graph, trained, tmp_path):
    trained.save_weights(tmp_path / "m.weights.h5")
    with pytest.raises(ValueError, match="another model"):
        trained.extend([("new", "next", "e1")]).load_weights(tmp_path / "m.weights.h5")


def test_what_cannot_fit_is_refused_with_its_size(monkeypatch):
    chain = np.stack([np.arange(50_000), np.zeros(50_000, int), np.arange(1, 50_001)], axis=1)
    monkeypatch.setattr(capacity, "memory_limit", lambda: 3e8)
    with pytest.raises(MemoryError, match=r"50,001 entities at width 4,000 would take 0\.8 GB"):
        kg.models.TransEPlus(chain, dim=4000)
    model = kg.models.TransEPlus(chain, dim=600)
    with pytest.raises(MemoryError, match=r"Adam would take 0\.4 GB.*RowwiseAdagrad.*float16"):
        model.compile("adam")


@pytest.mark.parametrize("option", [{"table_dtype": "float16"}, {"mixed_precision": True}])
def test_lower_precision_learns_as_well(option, splits, trained, tmp_path):
    model = kg.models.LinkPredictor(splits.train, dim=32, **option)
    model.fit(splits.train, epochs=60, verbose=0)
    assert not same_weights(model, trained)
    ours, usual = (m.evaluate(splits.test, verbose=0)[0] for m in (model, trained))
    assert ours > 0.9 * usual
    model.save(tmp_path / "m.keras")
    loaded = kg.load_model(tmp_path / "m.keras")
    assert loaded.get_weights()[0].dtype == option.get("table_dtype", "float32")
    assert loaded.predict(splits.test).dtype == np.float32
    np.testing.assert_array_equal(loaded.predict(splits.test), model.predict(splits.test))


def test_a_half_table_refuses_a_half_optimizer(graph):
    with pytest.raises(ValueError, match="state in float16"):
        kg.models.LinkPredictor(graph, table_dtype="float16").compile("adam")
    with pytest.raises(ValueError, match="`table_dtype` must"):
        kg.models.LinkPredictor(graph, table_dtype="int8")


def test_validation_is_sampled_where_it_would_swamp_training(splits, monkeypatch):
    for name, value in {
        "FREE_SCORES": 0,
        "SCORES_PER_FACT": 0,
        "LEAST_VALIDATION_FACTS": 1,
    }.items():
        monkeypatch.setattr(schedule, f"_{name}", value)
    model = kg.models.LinkPredictor(splits.train, dim=8)
    with pytest.warns(DataWarning, match=f"sample of 1 of the {len(splits.valid)} facts"):
        history = model.fit(splits.train, validation_data=splits.valid, epochs=1, verbose=0)
    each = model.rank(splits.valid)[["head_rank", "tail_rank"]].mean(axis=1)
    assert history.history["val_mr"][0] in set(each)
    assert model.evaluate(splits.valid, verbose=0)[1] == pytest.approx(each.mean())
