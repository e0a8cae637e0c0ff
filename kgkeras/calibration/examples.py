"""The true and the false triples on which a model is calibrated."""

from typing import Any

import numpy as np

from kgkeras.data import Graph, read_triples
from kgkeras.data.knowledge import Knowledge
from kgkeras.data.queries import Queries
from kgkeras.data.read import refuse_labelled
from kgkeras.data.triples import difference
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
    seen = knowledge.trained_on(true.ids)
    if not seen.any():
        return true
    outcome = "calibrate on facts that were held out" if seen.all() else "they are left out"
    report(
        f"{seen.sum():,} of the {len(true):,} facts of {true.name} are training facts. They score "
        f"higher than new facts do, so {outcome}."
    )
    return true if seen.all() else true.take(~seen)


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
