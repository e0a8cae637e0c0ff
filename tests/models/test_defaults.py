import keras
import numpy as np
import pytest
from hypothesis import given

import kgkeras as kg
from kgkeras.data.statistics import Statistics
from kgkeras.models import defaults, habits, schedule
from tests.helpers import id_facts, same_weights


def random_graph(entities, facts, mirrored=False):
    ids = np.random.default_rng(0).integers(0, [entities, 5, entities], (facts, 3))
    return kg.read_triples(np.vstack([ids, ids[:, ::-1] + [0, 5, 0]]) if mirrored else ids)


@given(id_facts, id_facts)
def test_statistics_equal_a_plain_count(training, validation):
    pairs = [{h, t} for h, _, t in training]
    alone = Statistics.of(np.array(training), np.empty((0, 3), int))
    assert alone[:2] == (len(training), len(set().union(*pairs)))
    assert alone.echo == np.mean([pairs.count(pair) > 1 for pair in pairs])
    probed = Statistics.of(np.array(training), np.array(validation))
    assert probed.echo == np.mean([{h, t} in pairs for h, _, t in validation])


def test_the_choices_follow_the_graph():
    def settings(*sizes, **options):
        return kg.models.LinkPredictor(random_graph(*sizes), dim=4, **options).settings

    small, sparse, dense = settings(100, 500), settings(9000, 15_000), settings(9000, 200_000)
    assert (small.negatives, sparse.negatives) == (100, 512)
    assert sparse.n3 > 3 * dense.n3
    mirrored = settings(9000, 100_000, True)
    assert (mirrored.mask_known, dense.mask_known) == (True, False)
    assert mirrored.n3 < dense.n3 / 2
    unlinked = [(i, 0, i + 1) for i in range(100)]
    assert settings(9000, 100_000, True, validation_data=unlinked).n3 == dense.n3


def test_a_distance_gets_the_loss_that_suits_the_graph():
    graphs = [
        random_graph(3000, 5000),
        random_graph(3000, 30_000),
        random_graph(3000, 30_000, True),
    ]
    models = [kg.models.LinkPredictor(graph, kg.layers.RotatELayer(), 4) for graph in graphs]
    assert [(type(model.loss).__name__, model.settings.l2 > 0) for model in models] == [
        ("SampledSoftmax", True),
        ("SelfAdversarial", False),
        ("SampledSoftmax", True),
    ]


def test_a_huge_graph_gets_a_narrow_table_a_lean_optimizer_and_a_short_run():
    scorer = kg.layers.ComplExLayer()
    assert defaults._dim(Statistics(18_000_000, 4_000_000, 0), scorer) == 128
    assert defaults._dim(Statistics(100_000, 10_000, 0), scorer) == 512
    assert type(defaults.optimizer_for(scorer, 128, 4_000_000)) is kg.optimizers.RowwiseAdagrad
    assert defaults.epochs_for(scorer, 128, 512, 18_000_000, 18_000) == 10


def test_a_penalty_that_the_user_chose_is_the_only_one(graph):
    def weights(*args, **options):
        settings = kg.models.LinkPredictor(graph, *args, dim=4, **options).settings
        return settings.n3, settings.l2

    assert weights()[0] > 0
    assert weights(kg.layers.ComplExLayer(n3=0)) == (0, 0)
    assert weights(l2=0.5) == (0, 0.5)
    assert weights(kg.layers.TransELayer(), n3=0.5) == (0.5, 0)


@pytest.mark.parametrize("given", [{}, {"l2": 0.25}])
def test_the_default_l2_penalty_goes_with_the_softmax(graph, given):
    model = kg.models.LinkPredictor(graph, kg.layers.TransELayer(), dim=4, **given)
    before = model.settings.l2
    model.compile(loss=kg.losses.SelfAdversarial())
    assert model.settings.l2 == given.get("l2", 0)
    model.compile(loss=kg.losses.SampledSoftmax())
    assert model.settings.l2 == before > 0


@pytest.mark.parametrize("bad", [{"dropout": 1}, {"n3": -1}, {"l2": np.nan}, {"epochs": 0}])
def test_a_bad_setting_is_refused(graph, bad):
    with pytest.raises(ValueError, match=f"`{next(iter(bad))}` must be"):
        kg.models.LinkPredictor(graph, **bad)


def test_fit_says_in_one_line_what_was_chosen(graph, capsys):
    model = kg.models.LinkPredictor(graph, dim=8, epochs=2, dropout=0.1)
    model.fit(graph, verbose=2)
    assert capsys.readouterr().out.splitlines()[0] == model.describe()
    assert model.describe() == (
        "ComplEx, width 8, SampledSoftmax, all 40 entities as negatives, N3 0.021, dropout 0.1, "
        "relation prediction 0.125, Adagrad at 0.3 falling to 0, 2 epochs."
    )


def test_a_planned_run_keeps_its_best_epoch_and_the_test_split_has_no_say(splits, monkeypatch):
    monkeypatch.setattr(schedule, "MOST_VALIDATION_FACTS", len(splits.valid) - 1)
    rivals = splits.valid.ids * [1, 1, 0]
    runs = []
    for test in (splits.test.ids, rivals.astype(np.int32)):
        train, valid, _ = kg.Splits.of([splits.train, splits.valid, splits.test.with_ids(test)])
        model = kg.models.LinkPredictor(train, dim=8, epochs=20)
        model.compile(keras.optimizers.Adam(2.0))  # Too fast, so that the last epoch is not best.
        kept = []
        note = keras.callbacks.LambdaCallback(
            on_epoch_end=lambda *_, m=model, kept=kept: kept.append(m.embeddings().to_numpy())
        )
        found = model.fit(train, validation_data=valid, callbacks=[note], verbose=0).history
        best = 2 * np.argmax(found["val_mrr"]) + 1
        assert len(found["loss"]) == 2 * len(found["val_mrr"])
        np.testing.assert_array_equal(model.embeddings(), kept[best])
        runs.append((model, found))
    assert same_weights(runs[0][0], runs[1][0])
    assert runs[0][1] == runs[1][1]


@pytest.mark.parametrize("hobbled", [False, True])
def test_validation_facts_choose_another_scorer_only_if_clearly_better(
    splits, monkeypatch, hobbled
):
    if hobbled:
        monkeypatch.setitem(habits._CHANGES, kg.layers.ComplExLayer, {"rate": 0.0})
    model = kg.models.LinkPredictor(splits.train, dim=32, validation_data=splits.valid)
    assert isinstance(model.scorer, kg.layers.ComplExLayer) != hobbled
    assert int(model.optimizer.iterations) == 0
    model.fit(splits.train, verbose=0)
    assert model.evaluate(splits.test, verbose=0)[0] > 0.7


@pytest.mark.parametrize(("name", "least"), [("umls", 0.9), ("nations", 0.7)])
def test_no_settings_on_small_public_graphs(data, name, least):
    train, valid, _ = kg.datasets.load(data / name)
    model = kg.models.LinkPredictor(train)
    model.fit(train, verbose=0)
    assert model.evaluate(valid, verbose=0)[0] > least


def test_the_default_model_finds_a_missing_relation_among_many():
    rng = np.random.default_rng(0)
    pairs = {tuple(pair) for pair in rng.integers(0, 90, (4000, 2)).tolist()}
    train, _, test = kg.read_triples([(h, f"{h % 9}-{t % 9}", t) for h, t in pairs]).split(0, 0.05)
    model = kg.models.LinkPredictor(train, dim=64)
    model.fit(train, verbose=0)
    facts = test.to_frame()
    found = model.top_k(head=facts["head"], tail=facts["tail"], k=1)
    assert (found["relation"] == facts["relation"]).mean() > 0.45  # Untaught: under 0.3.
