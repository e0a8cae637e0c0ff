import keras
import numpy as np
import pytest
from tensorboard.backend.event_processing import event_accumulator as events

import kgkeras as kg
from kgkeras.errors import NotFiniteError, UnknownLabelError
from tests.helpers import same_weights

METRICS = ["mrr", "mr", "hits_at_1", "hits_at_3", "hits_at_10"]


def small(graph, **options):
    return kg.models.LinkPredictor(graph, dim=16, batch_size=100, **options)


def test_history_and_progress_bar(splits, capsys):
    model = small(splits.train)
    history = model.fit(splits.train, validation_data=splits.valid, epochs=3).history
    assert model.jit_compile is True
    assert set(history) == {"loss", *(f"val_{name}" for name in METRICS)}
    assert history["loss"][-1] < history["loss"][0]
    assert history["val_mrr"][-1] == model.evaluate(splits.valid)[0]
    shown = capsys.readouterr().out
    assert all(text in shown for text in ("Epoch 3/3", "3/3", "val_mrr", "hits_at_10"))


@pytest.mark.parametrize("monitor", [{"monitor": "val_mrr"}, {}])
def test_early_stopping_and_checkpoint_keep_the_highest_mrr(splits, tmp_path, monitor):
    model = small(splits.train)

    def spoil(epoch, logs):
        if epoch >= 3:
            model.set_weights([0 * weight for weight in model.get_weights()])

    callbacks = [
        keras.callbacks.LambdaCallback(on_epoch_begin=spoil),
        keras.callbacks.EarlyStopping(patience=2, restore_best_weights=True, **monitor),
        keras.callbacks.ModelCheckpoint(tmp_path / "best.keras", save_best_only=True, **monitor),
    ]
    mrr = model.fit(
        splits.train, validation_data=splits.valid, epochs=20, callbacks=callbacks, verbose=0
    ).history["val_mrr"]
    assert len(mrr) == np.argmax(mrr) + 3 < 20
    for best in (model, keras.saving.load_model(tmp_path / "best.keras")):
        assert best.evaluate(splits.valid, verbose=0)[0] == max(mrr)


def test_tensorboard(splits, tmp_path):
    pytest.importorskip("tensorflow")  # Keras writes the logs with it on any back end.
    board = keras.callbacks.TensorBoard(tmp_path, histogram_freq=1)
    small(splits.train).fit(
        splits.train, validation_data=splits.valid, callbacks=[board], verbose=0
    )
    for run, tag in (("train", "epoch_loss"), ("validation", "epoch_mrr")):
        assert tag in events.EventAccumulator(str(tmp_path / run)).Reload().Tags()["tensors"]


class Stop(keras.optimizers.schedules.LearningRateSchedule):
    """Has no get_config, as users' schedules often have not."""

    def __call__(self, step):
        return keras.ops.where(step < 4, 0.1, 0.0)


@pytest.mark.parametrize("way", ["callback", "schedule"])
def test_a_learning_rate_of_zero_stops_the_weights(graph, way):
    model, seen = small(graph), []
    callbacks = [
        keras.callbacks.LambdaCallback(on_epoch_end=lambda *_: seen.append(model.embeddings()))
    ]
    if way == "callback":
        callbacks.append(keras.callbacks.LearningRateScheduler(lambda epoch: 0.1 * (epoch == 0)))
    else:
        model.compile(keras.optimizers.Adam(Stop()))
    start = model.embeddings()
    model.fit(graph, epochs=2, callbacks=callbacks, verbose=0)
    assert not start.equals(seen[0])
    assert seen[0].equals(seen[1])


def test_the_model_answers_in_the_middle_of_an_epoch(graph):
    model, scores = small(graph), []
    ask = keras.callbacks.LambdaCallback(
        on_train_batch_end=lambda batch, logs: scores.append(model.predict(("e0", "next", "e1"))[0])
    )
    model.fit(graph, callbacks=[ask], epochs=1, verbose=0)
    assert len(set(scores)) == 4


def test_a_resumed_run_equals_an_unbroken_one(graph, tmp_path):
    def interrupt(epoch, logs):
        if epoch == 2:
            raise KeyboardInterrupt

    def run(*callbacks):
        model = kg.models.TransEPlus(graph, dim=8, batch_size=100, negatives=8)
        model.fit(graph, epochs=4, callbacks=list(callbacks), verbose=0)
        return model

    backup = keras.callbacks.BackupAndRestore
    with pytest.raises(KeyboardInterrupt):
        run(backup(tmp_path / "b"), keras.callbacks.LambdaCallback(on_epoch_begin=interrupt))
    resumed = run(backup(tmp_path / "b"))
    assert resumed.history.epoch == [2, 3]
    assert same_weights(resumed, run())


@pytest.mark.parametrize(
    "options", [{"steps_per_execution": 3}, {"jit_compile": False}, {"run_eagerly": True}]
)
def test_ways_to_run_the_step_agree(graph, options):
    models = [small(graph), small(graph)]
    models[1].compile(**options)
    for model in models:
        model.fit(graph, epochs=2, verbose=0)
        assert int(model.optimizer.iterations) == 8
    np.testing.assert_allclose(*(model.embeddings() for model in models), atol=1e-4)


def test_a_second_fit_goes_on_with_new_batches(graph):
    models = [small(graph, negatives=5), small(graph, negatives=5)]
    for model, runs in zip(models, ([2], [1, 1]), strict=True):
        model.compile("adam")
        for epochs in runs:
            model.fit(graph, epochs=epochs, verbose=0)
    assert same_weights(*models)
    assert np.isfinite(models[0].fit(graph, batch_size=7, epochs=1, verbose=0).history["loss"][0])


@pytest.mark.parametrize("facts", [[("a", "r", "a")], [(h, "r", t) for h in "abc" for t in "abc"]])
@pytest.mark.parametrize("recipe", ["LinkPredictor", "TransE", "TransEPlus"])
def test_a_graph_with_no_negative_trains(facts, recipe):
    model = getattr(kg.models, recipe)(facts, dim=4)
    model.fit(facts, epochs=2, verbose=0)
    assert model.evaluate(facts, verbose=0)[0] == 1


def test_validation_split(graph):
    history = small(graph).fit(graph, validation_split=0.1, epochs=1, verbose=0).history
    assert 0 < history["val_mrr"][0] <= 1


def test_other_facts_are_matched_by_label(graph):
    facts = [("e8", "previous", "e5"), ("e9", "previous", "e5")]
    model = small(graph)
    before = model.embeddings()
    model.fit(kg.sampling.UniformSampler(facts), epochs=1, verbose=0)
    assert list(before.index[(model.embeddings() != before).any(axis=1)]) == ["e5", "e8", "e9"]
    assert "e5" not in set(model.top_k(head="e8", relation="previous", k=40)["tail"])
    with pytest.raises(UnknownLabelError, match='"e99"'):
        model.fit([("e99", "next", "e0")])


def test_a_diverged_run_is_an_error_and_no_metric_follows(splits):
    model = small(splits.train)
    model.compile(keras.optimizers.SGD(1e12))
    with pytest.raises(NotFiniteError, match=r"diverged.* epoch \d+, step \d+"):
        model.fit(splits.train, validation_data=splits.valid, epochs=5, verbose=0)
    with pytest.raises(NotFiniteError):
        model.evaluate(splits.test)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sample_weight": [1]}, "sample_weight"),
        ({"batch_size": 0}, "batch_size"),
        ({"epoch": 2}, "epoch"),
    ],
)
def test_arguments_that_cannot_work_are_refused(graph, options, message):
    with pytest.raises(ValueError, match=message):
        small(graph).fit(graph, **options)
