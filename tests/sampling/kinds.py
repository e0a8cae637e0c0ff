"""Every built-in sampler, and a plain reading of its batches."""

from kgkeras import sampling


def _known(graph, *args, **kwargs):
    known = set(graph)
    false = [(h, r, e) for h, r, _ in known for e in graph.entities[:3] if (h, r, e) not in known]
    if not false:
        return sampling.UniformSampler(graph, *args, **kwargs)
    return sampling.KnownNegativeSampler(graph, sorted(set(false), key=str), *args, **kwargs)


def _mixture(*args, **kwargs):
    kinds = sampling.BernoulliSampler, sampling.CooccurrenceSampler, sampling.HardNegativeSampler
    return sampling.MixtureSampler([kind(*args, **kwargs) for kind in kinds], [2, 1, 1])


KINDS = {
    name.removesuffix("Sampler"): getattr(sampling, name)
    for name in sampling.__all__
    if name not in ("NegativeSampler", "Queries")
} | {"KnownNegative": _known, "Mixture": _mixture}


def offers(sampler, epochs=1):
    """Yields each fact's (anchor, relation, backward, answer) with its unmasked negatives."""
    for epoch in range(epochs):
        for index in range(len(sampler)):
            batch = sampler.batch(epoch, index)
            size, groups = len(batch["known"]), len(batch["negatives"])
            for i in range(size):
                query = tuple(batch[name][i].item() for name in sampling.Queries._fields)
                yield query, batch["negatives"][i * groups // size][~batch["known"][i]].tolist()


def both_ways(graph):
    facts = graph.ids.tolist()
    return {(h, r, False, t) for h, r, t in facts} | {(t, r, True, h) for h, r, t in facts}


def range_of(facts, relation, backward):
    return {e for _, r, b, e in facts if (r, b) == (relation, backward)}
