"""The true and the false triples on which a model is calibrated."""

from typing import Any

import numpy as np

from kgkeras.data import Graph, read_triples
from kgkeras.data.knowledge import Knowledge
from kgkeras.data.queries import Queries
from kgkeras.data.read import refuse_labelled
from kgkeras.data.triples import difference, new_rows
from kgkeras.errors import report
from kgkeras.sampling import NegativeSampler, UniformSampler
from kgkeras.sampling.base import Judge

_ENOUGH = 30
_MOST_FACTS_TO_CORRUPT = 10_000
_LEAST_SAMPLED = 2_000


def gather(
    judge: Judge,
    knowledge: Knowledge,
    valid: Any,
    negatives: Any,
    skip_unknown: bool,
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """Returns true id triples and false ones, which are sampled unless `negatives` lists them."""
    refuse_labelled(valid)
    true = knowledge.align(read_triples(valid), skip_unknown)
    if not len(true):
        raise ValueError(f"There are no true facts to calibrate on in {true.name}.")
    true = _held_out(knowledge, true)
    if is_sampled(negatives):
        facts, false = _sample(judge, knowledge, true, negatives, rng)
    else:
        given = knowledge.align(read_triples(negatives), skip_unknown)
        facts, false = true.ids, difference(given.ids, np.vstack([true.ids, knowledge.training]))
        if clashes := len(given) - len(false):
            report(f"{clashes:,} false triples of {given.name} are true facts too, and count so.")
    if not len(false):
        raise ValueError("There are no false triples to calibrate on. Give some as `negatives`.")
    if min(len(facts), len(false)) < _ENOUGH:
        report(f"{len(facts):,} true and {len(false):,} false triples give rough probabilities.")
    return facts, false


def _held_out(knowledge: Knowledge, true: Graph) -> Graph:
    if not (trained_on := knowledge.count_trained_on(true.ids)):
        return true
    is_all = trained_on == len(true)
    report(
        f"{trained_on:,} of the {len(true):,} facts of {true.name} are training facts. They score "
        "higher than new facts do, so "
        + ("calibrate on facts that were held out." if is_all else "they are left out.")
    )
    return true if is_all else true.take(new_rows(true.ids, knowledge.training))


def is_sampled(negatives: Any) -> bool:
    return negatives is None or isinstance(negatives, NegativeSampler)


def _sample(
    judge: Judge,
    knowledge: Knowledge,
    true: Graph,
    sampler: NegativeSampler | None,
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    if sampler is None:
        sampler = UniformSampler(knowledge.graph(knowledge.training))
    knowledge.require_same_labels(sampler.graph)
    facts = rng.permutation(true.ids)[:_MOST_FACTS_TO_CORRUPT]
    queries = Queries.both_ways(facts)
    false = sampler.corrupt(queries, -(-_LEAST_SAMPLED // queries.size), rng, judge).triples
    # Test facts stay in, so that they cannot sway the result. Repeats stay, as they are likelier.
    known = knowledge.index(np.vstack([knowledge.training, true.ids]))
    return facts, false[~known.contains(Queries.of(false, backward=False))]
