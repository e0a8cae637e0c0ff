import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from keras import ops

import kgkeras as kg
from kgkeras.errors import DataWarning, NotFiniteError, UnknownLabelError
from kgkeras.evaluation import kernels
from tests.helpers import complex_score, transe
from tests.scorers import rescal, transd


class Direct(kg.layers.ScoringLayer):
    def score(self, head, relation, tail):
        return -ops.sum(ops.abs(head + relation - tail), axis=-1)


CASES = {
    "l1": (lambda: kg.layers.TransELayer(1), transe(1), False),
    "l2": (lambda: kg.layers.TransELayer(2), transe(2), True),
    "complex": (kg.layers.ComplExLayer, complex_score, False),
    "projected": (kg.layers.TransDLayer, transd, False),
    "matrix": (kg.layers.RESCALLayer, rescal, True),
    "score alone": (Direct, transe(1), True),
}


@pytest.fixture(scope="module", params=CASES)
def case(request, splits):
    scorer, formula, reciprocal = CASES[request.param]
    return kg.models.LinkPredictor(splits.train, scorer(), 4, reciprocal), formula, reciprocal


def brute_force(score, facts, known, candidates):
    """`score(triples, side)` scores a list. Returns the head and the tail rank of each fact."""
    ranks = []
    for h, r, t in facts:
        sides = {"head": [(e, r, t) for e in candidates], "tail": [(h, r, e) for e in candidates]}
        for side, triples in sides.items():
            true, *rivals = score([(h, r, t), *(set(triples) - known - {(h, r, t)})], side)
            best, worst = (
                1 + np.greater(rivals, true).sum(),
                1 + np.greater_equal(rivals, true).sum(),
            )
            ranks.append((best + worst) / 2)
    return np.reshape(ranks, (-1, 2))


def ranks_of(model, *args, **options):
    return model.rank(*args, **options)[["head_rank", "tail_rank"]].to_numpy()


@given(seed=st.integers(0, 999), filtered=st.booleans(), subset=st.booleans())
def test_ranks_equal_a_brute_force_count_with_ties(case, graph, splits, seed, filtered, subset):
    model, formula, reciprocal = case
    rng = np.random.default_rng(seed)
    # Small whole numbers make many ties, and exact ones.
    entities, relations = (rng.integers(-1, 2, w.shape).astype(float) for w in model.weights)
    model.set_weights([entities, relations])
    vector = dict(zip(graph.entities, entities, strict=True))

    def score(triples, side):
        h, t = (np.array([vector[triple[i]] for triple in triples]) for i in (0, 2))
        r = graph.relations.index(triples[0][1])
        if not reciprocal:
            return formula(h, relations[r], t)
        return (
            formula(h, relations[2 * r], t)
            if side == "tail"
            else formula(t, relations[2 * r + 1], h)
        )

    candidates = list(rng.choice(graph.entities, 15)) if subset else None
    known = set(graph) if filtered else set()
    expected = brute_force(score, splits.test, known, candidates or graph.entities)
    options = {"filtered": filtered, "candidates": candidates}
    np.testing.assert_array_equal(ranks_of(model, splits.test, **options), expected)
    metrics = [1 / expected, expected, expected <= 1, expected <= 3, expected <= 10]
    assert model.evaluate(splits.test, verbose=0, **options) == pytest.approx(
        np.mean(metrics, (1, 2))
    )


@pytest.mark.parametrize("spread", [1, 1e-3, 1e-6])
def test_ranks_and_top_k_agree_with_predict_however_close_the_scores(case, graph, splits, spread):
    model = case[0]
    rng = np.random.default_rng(0)
    entities, relations = (rng.normal(0, spread, weight.shape) for weight in model.weights)
    model.set_weights([entities + 3, relations])
    expected = brute_force(
        lambda x, side: model.predict(x, side=side), splits.test, set(graph), graph.entities
    )
    np.testing.assert_array_equal(ranks_of(model, splits.test), expected)
    scores = model.predict([("e1", "next", e) for e in graph.entities])
    found = model.top_k(head=["e1"] * 5, relation="next", k=3, exclude_known=False)
    assert found["score"].tolist() == sorted(scores, reverse=True)[:3] * 5


def test_many_blocks_and_tiles(monkeypatch):
    rng = np.random.default_rng(0)
    graph = kg.read_triples(np.unique(rng.integers(0, [300, 2, 8], (900, 3)), axis=0))
    model = kg.models.LinkPredictor(graph, dim=8)
    whole = model.rank(graph), model.top_k(relation=0, tail=list(range(8)), k=150)
    monkeypatch.setattr(kernels, "_BLOCK_HEIGHTS", (3,))
    monkeypatch.setattr(kernels, "_WIDEST_TILE", 100)
    assert model.rank(graph).equals(whole[0])
    assert model.top_k(relation=0, tail=list(range(8)), k=150).equals(whole[1])
    first = whole[1][whole[1]["rank"] <= 4].reset_index(drop=True)
    assert model.top_k(relation=0, tail=list(range(8)), k=4).equals(first)


def test_a_constant_model_ranks_in_the_middle(case, splits):
    model = case[0]
    model.set_weights([np.ones(weight.shape) for weight in model.weights])
    assert model.evaluate(splits.test, filtered=False, return_dict=True, verbose=0)["mr"] == 20.5


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_a_broken_weight_is_an_error_everywhere(case, value):
    model = case[0]
    entities, relations = (np.full(weight.shape, 2.0) for weight in model.weights)
    entities[model.entity_ids("e9")] = value
    model.set_weights([entities, relations])
    for use in (
        lambda: model.evaluate([("e0", "next", "e1")], verbose=0),
        lambda: model.predict([("e0", "next", "e9")]),
        lambda: model.top_k(head="e0", relation="next", k=1),
        lambda: model.top_k(head=["e0"] * 5, relation="next", k=1),
    ):
        with pytest.raises(NotFiniteError, match="NaN or infinite"):
            use()


def test_a_huge_vector_does_not_undo_the_filter(graph, splits):
    model = kg.models.LinkPredictor(splits.train, dim=4)
    entities, relations = model.get_weights()
    entities[model.entity_ids("e9")] = 1e19
    model.set_weights([entities, 1e-6 * relations])
    expected = brute_force(
        lambda x, side: model.predict(x, side=side), splits.test, set(graph), graph.entities
    )
    np.testing.assert_array_equal(ranks_of(model, splits.test), expected)


def test_a_separate_file_is_matched_by_label(trained, splits):
    facts = list(splits.test)[::-3]
    np.testing.assert_array_equal(ranks_of(trained, facts), ranks_of(trained, splits.test)[::-3])


def test_unknown_labels_are_never_dropped_in_silence(trained):
    facts = [("e0", "next", "e1"), ("E0", "next", "e1")]
    with pytest.raises(UnknownLabelError, match=r'"E0".*Did you mean "e0"\?.* 1 of 2 facts'):
        trained.evaluate(facts)
    with pytest.warns(DataWarning, match="Skipped 1 of 2"):
        assert len(trained.rank(facts, skip_unknown=True)) == 1


def test_facts_that_were_trained_on_are_counted(trained, splits):
    with pytest.warns(DataWarning, match="2 of the 38 facts .* are training facts too"):
        trained.rank([*splits.test, *list(splits.train)[:2]])


def test_unseen_entities_are_ranked_and_counted(tmp_path):
    (tmp_path / "train.csv").write_text("a,r,b\nb,r,c\n")
    (tmp_path / "test.csv").write_text("a,r,c\nnew,r,c\n")
    train, valid, test = kg.datasets.load(tmp_path)
    model = kg.models.LinkPredictor(train, dim=4)
    with pytest.warns(DataWarning, match="1 of the 2 facts"):
        assert len(model.rank(test)) == 2
    with pytest.raises(ValueError, match="no facts to rank in the valid split"):
        model.evaluate(valid)
