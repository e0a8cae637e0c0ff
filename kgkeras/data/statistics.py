"""The few numbers about a graph from which defaults are chosen."""

from typing import NamedTuple

import numpy as np

from kgkeras.data.triples import degrees, pair_keys

_MOST_PROBES = 10_000
_MOSTLY = 0.7


class Statistics(NamedTuple):
    """Counts of the training facts. Entities that they do not mention are not counted.

    Attributes:
        echo: the share of new facts whose two entities a training fact already links, as with
            inverse and symmetric relations.
    """

    facts: int
    entities: int
    echo: float

    @classmethod
    def of(cls, training: np.ndarray, validation: np.ndarray) -> "Statistics":
        """Takes id triples. Without validation facts, each training fact stands for a new one."""
        pairs = np.sort(pair_keys(training))
        if len(validation):
            probes, needed = pair_keys(validation), 1
        else:
            probes, needed = pairs[:: -(-len(pairs) // _MOST_PROBES)], 2
        links = np.searchsorted(pairs, probes, "right") - np.searchsorted(pairs, probes)
        entities = int(np.count_nonzero(degrees(training)))
        return cls(len(training), entities, float(np.mean(links >= needed)))

    @property
    def mostly_echoes(self) -> bool:
        return self.echo >= _MOSTLY

    @property
    def density(self) -> float:
        """Facts per entity."""
        return self.facts / self.entities
