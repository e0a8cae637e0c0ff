"""What each sampler promises, against plain Python."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgkeras import sampling
from kgkeras.errors import DataWarning
from tests.helpers import id_facts
from tests.sampling.kinds import both_ways, offers, range_of

FILMS = [
    ("Hulk", "genre", "SciFi"),
    ("Titanic", "genre", "Romance"),
    ("Hulk", "set_in", "New York"),
    ("Psycho", "set_in", "Phoenix"),
    ("Horror", "scares", "Phoenix"),
]


def tails_offered(sampler, head, relation):
    graph = sampler.graph
    asked = graph.entities.index(head), graph.relations.index(relation), False
    return {graph.entities[e] for q, found in offers(sampler, 4) if q[:3] == asked for e in found}


def everyone_allowed(sampler):
    """Each fact in both directions, with the entities that the sampler would let it use."""
    queries = sampling.Queries.both_ways(sampler.graph.ids)
    allowed = sampler.allowed_negatives(queries, np.arange(sampler.num_entities)[None])
    rows = zip(*(field.tolist() for field in queries), strict=True)
    return zip(rows, (set(np.flatnonzero(row)) for row in allowed), strict=True)


def test_bernoulli_replaces_the_head_by_tails_per_head():
    one_to_many = [(f"h{i // 4}", "has", f"t{i}") for i in range(400)]
    many_to_one = [(f"t{i}", "in", f"h{i // 9}") for i in range(360)]
    sampler = sampling.BernoulliSampler(one_to_many + many_to_one, 1)
    assert sampler.head_chances() == pytest.approx([4 / 5, 1 / 10])
    sides = Counter(query[1:3] for query, _ in offers(sampler, 10))
    assert [sides[0, True] / 4000, sides[1, True] / 3600] == pytest.approx([0.8, 0.1], abs=0.02)


def test_in_batch_negatives_are_answers_of_the_batch(graph):
    batch = sampling.InBatchSampler(graph, 5, 6)[0]
    assert not Counter(batch["negatives"][0]) - Counter(batch["answers"])


@pytest.mark.parametrize("kind", ["Degree", "InBatch", "Range"])
def test_expected_counts_are_how_often_ids_are_drawn(kind):
    sampler = getattr(sampling, f"{kind}Sampler")(FILMS, 3, 5)
    drawn = np.ravel([sampler.batch(epoch, 0)["negatives"] for epoch in range(600)])
    expected = sampler.expected_counts(np.arange(sampler.num_entities))
    assert np.bincount(drawn) / 600 == pytest.approx(expected, abs=0.08)


@given(id_facts, st.booleans())
def test_a_range_is_what_was_seen_in_the_slot(facts, shared):
    sampler = sampling.RangeSampler(facts, 5, 9, shared=shared)
    known = both_ways(sampler.graph)
    for query, allowed in everyone_allowed(sampler):
        assert allowed == range_of(known, *query[1:3])
    for query, found in offers(sampler):
        assert set(found) <= range_of(known, *query[1:3])


def test_types_widen_a_range():
    assert tails_offered(sampling.RangeSampler(FILMS, 99), "Hulk", "genre") == {"Romance"}
    types = {"SciFi": "genre", "Horror": ["genre", "feeling"], "Phoenix": "city", "Mars": "genre"}
    with pytest.warns(DataWarning, match="5 of 8 entities have no type"):
        sampler = sampling.RangeSampler(FILMS, 99, types=types)
    assert tails_offered(sampler, "Hulk", "genre") == {"Romance", "Horror"}


@given(id_facts, st.sampled_from([0, 50, 90, 100]))
def test_cooccurrence_keeps_those_at_or_below_the_percentile(facts, percentile):
    sampler = sampling.CooccurrenceSampler(facts, percentile=percentile)
    known = both_ways(sampler.graph)
    for (_, relation, backward, answer), allowed in everyone_allowed(sampler):
        anchors = {a for a, *rest in known if rest == [relation, backward, answer]}
        counts = {
            other: sum((a, relation, backward, other) in known for a in anchors)
            for other in range_of(known, relation, backward) - {answer}
        }
        bar = np.percentile(list(counts.values()) or [0], percentile)
        assert allowed - {answer} == {other for other, count in counts.items() if count <= bar}


@given(id_facts)
def test_a_local_closed_world_needs_a_known_tail(facts):
    sampler = sampling.LocalClosedWorldSampler(facts)
    closed = {(h, r) for h, r, _ in sampler.graph.ids.tolist()}
    for (anchor, relation, backward, _), allowed in everyone_allowed(sampler):
        everyone = range(sampler.num_entities)
        assert allowed == {e for e in everyone if (e if backward else anchor, relation) in closed}


@pytest.mark.parametrize("shared", [True, False])
def test_a_known_negative_meets_its_facts_on_both_sides(shared):
    facts = [(f"a{i}", "r", f"b{i}") for i in range(300)]
    sampler = sampling.KnownNegativeSampler(facts, [("a1", "r", "b2")], 4, shared=shared)
    name = sampler.graph.entities.index
    found = {query[::2]: negatives for query, negatives in offers(sampler, 2)}
    assert name("b2") in found[name("a1"), False]
    assert name("a1") in found[name("b2"), True]


def test_known_negatives_that_cannot_be_used_are_counted():
    useless = [FILMS[0], ("Psycho", "genre", "Horror")]
    with pytest.warns(DataWarning, match="3 false triples.*1 are training facts and 1 share"):
        sampling.KnownNegativeSampler(FILMS, [*useless, ("Hulk", "genre", "Horror")])
    with pytest.raises(ValueError, match="None is left"):
        sampling.KnownNegativeSampler(FILMS, useless)
    with pytest.raises(ValueError, match='Did you mean "Hulk"'):
        sampling.KnownNegativeSampler(FILMS, [("hulk", "genre", "Horror")])


class Always(sampling.NegativeSampler):
    def sample(self, queries, rng):
        return np.full(self.negatives, self.seed)


def test_a_mixture_shares_out_negatives_by_weight_and_keeps_each_parts_rule():
    parts = [Always(FILMS, seed=0), Always(FILMS, seed=1), sampling.RangeSampler(FILMS)]
    mixture = sampling.MixtureSampler(parts, [3, 0, 1], negatives=40)
    assert mixture[0]["negatives"].shape == (1, 40)
    assert not mixture[0]["negatives"][0, :30].any()
    assert tails_offered(mixture, "Hulk", "genre") == {"Horror", "Romance"}
    assert parts[0].negatives == 256


def test_a_mixtures_softmax_weights_add_up_to_the_entities(graph):
    parts = [sampling.UniformSampler(graph), sampling.DegreeSampler(graph)]
    mixture = sampling.MixtureSampler(parts, [1, 3], negatives=16)
    weights = 1 / mixture.expected_counts(mixture[0]["negatives"])[0]
    assert [weights[:4].sum(), weights[4:].sum()] == pytest.approx([10, 30])


@pytest.mark.parametrize(
    ("others", "weights", "message"),
    [
        (lambda: [sampling.UniformSampler(FILMS[1:])], None, "same graph"),
        (lambda: [sampling.UniformSampler], None, "list of samplers"),
        (list, [1, 2], "must be 1 numbers"),
        (list, [0], "not all 0"),
        (list, [-1], "0 or more"),
    ],
)
def test_a_faulty_mixture_is_refused(others, weights, message):
    with pytest.raises((TypeError, ValueError), match=message):
        sampling.MixtureSampler([sampling.UniformSampler(FILMS), *others()], weights)
