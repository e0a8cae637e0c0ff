"""One test that every scorer must pass, from training to a file and back."""

import numpy as np
import pytest

import kgkeras as kg
from tests.scorers import BUILT_IN, Direct, Narrow

SCORERS = {
    **BUILT_IN,
    "score alone": (Direct, lambda h, r, t: -((h * r - t) ** 2).sum(-1)),
    "own weights": (lambda: Narrow(5), lambda h, r, t, mix: (h * (r @ mix) * t).sum(-1)),
}


@pytest.mark.parametrize("name", SCORERS)
def test_it_trains_scores_alike_from_every_side_and_is_saved(name, splits, tmp_path):
    make, formula = SCORERS[name]
    trained = kg.models.LinkPredictor(splits.train, make(), dim=16)
    trained.fit(splits.train, epochs=25, batch_size=128, verbose=0)
    trained.save(tmp_path / "model.keras")
    model = kg.load_model(tmp_path / "model.keras")

    entities, relations, *own = (w.astype(float) for w in trained.get_weights())
    # table[anchor, relation, backward, answer]
    table = formula(entities[:, None, None], relations[:, None], entities, *own)
    table = table.reshape(len(entities), -1, 2, len(entities))
    facts, (h, r, t) = splits.test.to_frame(), splits.test.ids.T
    ranks = model.rank(splits.test, filtered=False)
    for side, given, rows, answers in (
        ("tail", "head", table[h, r, 0], t),
        ("head", "tail", table[t, r, 1], h),
    ):
        scores = model.predict(splits.test, side=side)
        np.testing.assert_allclose(scores, rows[np.arange(len(h)), answers], atol=1e-4)
        query = {given: facts[given], "relation": facts["relation"]}
        found = model.top_k(**query, k=len(entities), exclude_known=False)
        ids = model.entity_ids(found[side]).reshape(rows.shape)
        np.testing.assert_allclose(
            found["score"], np.take_along_axis(rows, ids, 1).ravel(), atol=1e-4
        )
        own_rows = found[(ids == answers[:, None]).ravel()]
        np.testing.assert_array_equal(own_rows["score"], scores)
        np.testing.assert_array_equal(own_rows["rank"], ranks[f"{side}_rank"])

    links = model.top_k(head="e0", tail="e5", exclude_known=False).sort_values("relation")
    anchor, answer = model.entity_ids(["e0", "e5"])
    np.testing.assert_allclose(links["score"], table[anchor, :, 0, answer], atol=1e-4)
    assert model.evaluate(splits.test, return_dict=True, verbose=0)["mrr"] > 0.35  # Chance: 0.12.
