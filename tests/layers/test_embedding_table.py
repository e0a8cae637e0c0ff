import keras
import numpy as np
import pytest

import kgkeras as kg


@pytest.mark.parametrize("optimizer", [keras.optimizers.Adam, kg.optimizers.RowwiseAdagrad])
def test_it_trains_and_saves_in_a_users_model(tmp_path, optimizer):
    ids = keras.Input((3,), dtype="int32")
    vectors = kg.layers.EmbeddingTable(10, 4)(ids)
    model = keras.Model(ids, kg.layers.ComplExLayer()(keras.ops.unstack(vectors, axis=1)))
    model.compile(optimizer(0.1), "mse")
    x, y = np.array([[0, 1, 2], [3, 1, 4], [5, 6, 7]], np.int32), np.array([1.0, -1.0, 0.5])
    model.fit(x.repeat(40, 0), y.repeat(40), batch_size=3, epochs=3, verbose=0)
    model.save(tmp_path / "own.keras")
    scores = keras.saving.load_model(tmp_path / "own.keras").predict(x, verbose=0)
    np.testing.assert_allclose(scores, y, atol=0.2)


def test_a_trained_table_gives_the_models_vectors(trained):
    vectors = trained.entity_table(trained.entity_ids(["e7", "e3"]))
    np.testing.assert_array_equal(vectors, trained.embeddings(["e7", "e3"]))


def test_a_wrong_id_never_gives_another_rows_vector():
    table = kg.layers.EmbeddingTable(3, 2)
    assert np.isnan(table(np.array([-1, 0, 2, 3]))).all(axis=1).tolist() == [1, 0, 0, 1]
    with pytest.raises(TypeError, match="must be integers"):
        table(np.array([1.0]))
