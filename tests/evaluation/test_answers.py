import numpy as np
import pytest

import kgkeras as kg
from kgkeras.errors import UnknownLabelError

ROLES = ["head", "relation", "tail"]


def test_the_default_model_learns_the_ring(trained, splits):
    assert trained.evaluate(splits.test, return_dict=True, verbose=0)["mrr"] > 0.8


def test_predict_gives_one_score_per_row_in_order(trained):
    a, b = ("e0", "next", "e1"), ("e0", "next", "e20")
    scores = trained.predict([a, b, a] * 700)
    assert scores.tolist() == [trained.predict(a)[0], trained.predict(b)[0], scores[0]] * 700
    assert scores[0] > scores[1]
    assert trained.predict([]).shape == (0,)
    ids = [
        [
            trained.entities.index("e0"),
            trained.relations.index("next"),
            trained.entities.index("e1"),
        ]
    ]
    np.testing.assert_allclose(trained(np.array(ids)), scores[:1], rtol=1e-5)
    with pytest.raises(UnknownLabelError, match=r'relation "Next" in .*row 2. Did you mean "next"'):
        trained.predict([a, ("e0", "Next", "e1")])


@pytest.mark.parametrize("slot", ROLES)
@pytest.mark.parametrize("exclude_known", [True, False])
def test_top_k_is_predict_sorted(trained, splits, slot, exclude_known):
    query = {"head": "e3", "relation": "teammate", "tail": "e8", slot: None}
    labels = trained.relations if slot == "relation" else trained.entities
    triples = [tuple({**query, slot: label}.values()) for label in labels]
    triples = [x for x in triples if not (exclude_known and x in set(splits.train))]
    scores = trained.predict(triples, side="head" if slot == "head" else "tail")
    expected = sorted(zip(scores.tolist(), triples, strict=True), reverse=True)
    for k in (2, 1000):
        found = trained.top_k(**query, k=k, exclude_known=exclude_known)
        assert list(found) == [*ROLES, "score", "rank"]
        rows = [[*triple, score, i + 1] for i, (score, triple) in enumerate(expected[:k])]
        assert found.values.tolist() == rows


def test_lists_make_a_batch_and_candidates_narrow_it(trained):
    options = {"k": 2, "candidates": ["e30", "e4", "e4", "e9"]}
    batch = trained.top_k(head=["e5", "e1"], relation=["next", "teammate"], **options)
    alone = [trained.top_k("e5", "next", **options), trained.top_k("e1", "teammate", **options)]
    assert batch.values.tolist() == [row for part in alone for row in part.values.tolist()]
    assert set(batch["tail"]) <= set(options["candidates"])
    assert trained.top_k(head=[], relation="next").empty


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ({"head": "e0"}, "exactly two"),
        ({"head": "e0", "relation": "next", "tail": "e1"}, "exactly two"),
        ({"head": ["e0", "e1"], "relation": ["next"] * 3}, "one length"),
        ({"head": "e0", "relation": "next", "k": 0}, "`k` must be"),
        ({"head": "e0", "relation": "next", "candidates": []}, "`candidates` is empty"),
        ({"head": "e0", "relation": "next", "candidates": ["x"]}, 'Unknown entity "x"'),
    ],
)
def test_a_wrong_query(trained, query, message):
    with pytest.raises(ValueError, match=message):
        trained.top_k(**query)


def test_integer_labels():
    model = kg.models.LinkPredictor(np.array([[5, 0, 900], [900, 0, 10_000_000]]), dim=4)
    assert set(model.top_k(head=5, relation=0)["tail"]) == {5, 10_000_000}
    assert model.top_k(head="5", relation="0").equals(model.top_k(head=5, relation=0))


def test_embeddings(trained):
    everything = trained.embeddings()
    assert (everything.shape, list(everything.index)) == ((40, 32), trained.entities)
    assert trained.embeddings(["e7", "e1"]).equals(everything.loc[["e7", "e1"]])
    assert list(trained.embeddings(kind="relation").index) == ["next", "previous", "teammate"]
