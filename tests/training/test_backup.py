import keras
import numpy as np
import pytest

import kgkeras as kg
from kgkeras.training import snapshots
from tests.helpers import same_weights

Backup = keras.callbacks.BackupAndRestore


class Killed(BaseException):
    pass


def killer(steps):
    left = iter(range(steps, -1, -1))

    def count(batch, logs):
        if not next(left):
            raise Killed

    return keras.callbacks.LambdaCallback(on_train_batch_begin=count)


def run(splits, *callbacks, seed=0):
    model = kg.models.LinkPredictor(splits.train, dim=8, epochs=10, batch_size=32, seed=seed)
    model.compile(keras.optimizers.Adam(0.5))
    # These are false, so the last epoch is not the best.
    backwards = [(t, r, h) for h, r, t in splits.valid if r != "teammate"]
    model.fit(splits.train, validation_data=backwards, callbacks=callbacks, verbose=0)
    return model


@pytest.fixture(scope="module")
def unbroken(splits):
    return run(splits)


@pytest.mark.parametrize("every", ["epoch", 1])
def test_a_resumed_run_remembers_its_best_epoch(splits, unbroken, tmp_path, every):
    best, steps = unbroken.history.kept_epoch, unbroken.history.params["steps"]
    assert best < len(unbroken.history.epoch)
    (tmp_path / "mine.txt").write_text("stays")
    with pytest.raises(Killed):
        run(splits, Backup(tmp_path, every), killer(best * steps + 2))
    with pytest.raises(ValueError, match="backup of another run"):
        run(splits, Backup(tmp_path, every), seed=1)
    resumed = run(splits, Backup(tmp_path, every))
    assert resumed.history.epoch == unbroken.history.epoch[best:]
    assert resumed.history.history["val_mrr"] == unbroken.history.history["val_mrr"][best:]
    assert same_weights(resumed, unbroken)
    assert [path.name for path in tmp_path.iterdir()] == ["mine.txt"]


def test_no_epochs_read_a_backup_and_leave_it(graph, tmp_path):
    first, second = (kg.models.LinkPredictor(graph, dim=8) for _ in range(2))
    first.fit(graph, epochs=2, callbacks=[Backup(tmp_path, delete_checkpoint=False)], verbose=0)
    second.fit(graph, epochs=0, callbacks=[Backup(tmp_path)], verbose=0)
    assert same_weights(first, second)
    assert list(tmp_path.glob("run-*"))


def test_a_kill_while_writing_leaves_the_last_snapshot(tmp_path, monkeypatch):
    variable, series = keras.Variable(np.ones(3, "float32")), snapshots.Snapshots(tmp_path, "run")
    series.save([variable], {"step": 1})
    variable.assign(np.zeros(3))

    def die(_):
        raise Killed

    monkeypatch.setattr(snapshots, "flush", die)
    with pytest.raises(Killed):
        series.save([variable], {"step": 2})
    series.restore([variable])
    assert (series.note(), list(variable.numpy())) == ({"step": 1}, [1, 1, 1])


def test_a_backup_in_keras_s_own_format_resumes(graph, tmp_path):
    class Own(Backup):
        pass

    def fit(*callbacks):
        model = kg.models.LinkPredictor(graph, dim=8)
        model.fit(graph, epochs=3, callbacks=callbacks, verbose=0)
        return model

    with pytest.raises(Killed):
        fit(Own(str(tmp_path)), killer(2))
    assert fit(Backup(str(tmp_path))).history.epoch == [2]
