import zipfile
from pathlib import Path

import numpy as np
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression

import kgkeras as kg
from kgkeras.classifiers import PerRelationClassifier
from tests.helpers import ring_facts


@pytest.fixture(scope="module")
def trees(trained, splits):
    return PerRelationClassifier(trained).fit(splits.train)


@pytest.mark.parametrize("negatives", ["naive", "range", "co-occurrence", "hard"])
def test_it_learns_with_each_kind_of_negatives(trained, splits, negatives):
    fitted = PerRelationClassifier(trained, LogisticRegression(), negatives, blend=0).fit()
    assert fitted.evaluate(splits.test, return_dict=True)["mrr"] > 0.7


def test_ranks_and_top_answers_agree_with_predict(trained, graph, splits):
    """A forest of stumps has many ties."""
    forest = RandomForestClassifier(3, max_depth=1)
    fitted, known = PerRelationClassifier(trained, forest, blend=0).fit(), set(graph)
    for h, r, t, *ranks in fitted.rank(splits.test)[:12].itertuples(index=False):
        rivals = [(e, r, t) for e in graph.entities], [(h, r, e) for e in graph.entities]
        for side, triples, rank in zip(("head", "tail"), rivals, ranks, strict=True):
            own, *others = fitted.predict([(h, r, t), *set(triples) - known], side=side)
            assert rank == 1 + (others > own).sum() + (others == own).sum() / 2
    best = fitted.top_k(head="e0", relation="next", k=5, exclude_known=False)
    scores = fitted.predict([("e0", "next", e) for e in graph.entities])
    assert best["score"].tolist() == sorted(scores)[:-6:-1]


def test_a_classifier_that_knows_nothing_ranks_in_the_middle(trained, splits):
    fitted = PerRelationClassifier(trained, DummyClassifier(), blend=0).fit()
    assert fitted.evaluate(splits.test, filtered=False, verbose=0)[1] == 20.5


def test_each_round_keeps_the_negatives_so_far_and_adds_harder_ones(trained):
    seen = []

    class Watched(LogisticRegression):
        def fit(self, features, truth):
            seen.append(features[truth == 0])
            return super().fit(features, truth)

    PerRelationClassifier(trained, Watched(), "hard", rounds=2).fit()
    for first, second in zip(seen[::2], seen[1::2], strict=True):
        np.testing.assert_array_equal(second[: len(first)], first)
        assert second[len(first) :, 0].mean() > first[:, 0].mean()


def test_held_out_facts_have_no_say(trees, trained, graph, splits):
    unaware = kg.models.LinkPredictor(splits.train.take(slice(None)), dim=32)
    unaware.set_weights(trained.get_weights())
    scores = PerRelationClassifier(unaware).fit().predict(graph)
    np.testing.assert_array_equal(scores, trees.predict(graph))


def test_a_relation_of_three_facts_or_of_all_pairs_keeps_the_models_ranking():
    everyone = [(f"e{a}", "knows", f"e{b}") for a in range(10) for b in range(10)]
    few = [("e1", "likes", "e2"), ("e3", "likes", "e4"), ("e5", "likes", "e6")]
    model = kg.models.LinkPredictor([*ring_facts(10), *everyone, *few], dim=4)
    fitted = PerRelationClassifier(model, negatives="hard").fit()
    assert fitted.rank(few + everyone, False).equals(model.rank(few + everyone, False))


def test_it_saves_without_pickle(trees, splits, tmp_path):
    trees.save(tmp_path / "trees.zip")
    assert zipfile.ZipFile(tmp_path / "trees.zip").namelist() == [
        "model.keras",
        "classifiers.skops",
    ]
    loaded = PerRelationClassifier.load(tmp_path / "trees.zip")
    assert loaded.rank(splits.test).equals(trees.rank(splits.test))
    np.testing.assert_array_equal(loaded.predict(splits.test), trees.predict(splits.test))


def test_format_1_opens():
    loaded = PerRelationClassifier.load(Path(__file__).parent / "fixtures/format_1.zip")
    scores = loaded.predict([("e0", "next", "e1"), ("e0", "next", "e2")])
    assert scores == pytest.approx([0.147, -1.5662], abs=1e-3)


def test_loading_refuses_what_it_cannot_vouch_for(trained, tmp_path):
    path = tmp_path / "forest.zip"
    PerRelationClassifier(trained, RandomForestClassifier(2)).fit().save(path)
    with pytest.raises(ValueError, match=r"trusted=\['sklearn.tree._tree.Tree'\]"):
        PerRelationClassifier.load(path)
    assert len(PerRelationClassifier.load(path, ["sklearn.tree._tree.Tree"]).top_k("e0", "next"))

    broken = PerRelationClassifier(trained, per_fact=1).fit()
    broken._scoring().classifiers[4]._predictors[0][0].nodes["left"][0] = 999
    broken.save(path)
    with pytest.raises(ValueError, match="a tree points outside itself"):
        PerRelationClassifier.load(path)
    path.write_bytes(path.read_bytes()[:999])
    with pytest.raises(ValueError, match="damaged, cut short"):
        PerRelationClassifier.load(path)


def test_misuse_says_what_to_do(graph):
    model = kg.models.LinkPredictor(graph, dim=4)
    with pytest.raises(ValueError, match="Call `fit` first"):
        PerRelationClassifier(model).predict(graph)
    with pytest.raises(ValueError, match="a sampler or one of"):
        PerRelationClassifier(model, negatives="clever")
    with pytest.raises(TypeError, match="such as LogisticRegression"):
        PerRelationClassifier(model, LogisticRegression)
    fitted = PerRelationClassifier(model, DummyClassifier()).fit()
    model.set_weights([2 * weight for weight in model.get_weights()])
    with pytest.raises(ValueError, match="weights changed"):
        fitted.predict(graph)
