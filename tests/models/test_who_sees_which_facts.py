import numpy as np
import pytest

import kgkeras as kg
from tests.helpers import same_weights


@pytest.mark.parametrize("recipe", ["LinkPredictor", "TransE", "TransEPlus"])
def test_the_test_split_changes_no_weight(graph, splits, recipe):
    train, valid, test = (part.ids for part in splits)
    # Mirrored facts and loops would change the masks and the self-negatives, if they leaked.
    other = np.concatenate([train[train[:, 1] == 0][:, ::-1], [(i, 1, i) for i in range(40)]])
    models = []
    for held_out in (test, other.astype(np.int32)):
        parts = kg.Splits.of([graph.with_ids(ids) for ids in (train, valid, held_out)])
        models.append(getattr(kg.models, recipe)(parts.train, dim=8))
        models[-1].fit(parts.train, validation_data=parts.valid, epochs=3, verbose=0)
    assert same_weights(*models)


def test_top_k_hides_training_facts_only(trained, graph, splits):
    shown = trained.top_k(head=graph.entities, relation="teammate", k=40)
    shown = set(shown[["head", "relation", "tail"]].itertuples(index=False, name=None))
    assert not shown & set(splits.train)
    assert {fact for fact in [*splits.valid, *splits.test] if fact[1] == "teammate"} <= shown


def test_validation_facts_from_a_separate_source_are_filtered():
    train = [("a", "r", "b"), ("c", "r", "d")]
    model = kg.models.LinkPredictor(train, dim=4)

    def rivals():
        model.set_weights([0 * weight for weight in model.get_weights()])
        return 2 * (model.rank([("a", "r", "c")])["tail_rank"][0] - 1)

    assert rivals() == 2
    model.fit(train, validation_data=[("a", "r", "d")], epochs=1, verbose=0)
    assert rivals() == 1
