"""A graph at a glance, to check that it was read as it was meant."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from kgkeras.data.relations import distinct_ends, given_away, inverses
from kgkeras.data.triples import degrees
from kgkeras.terminal import as_text, visible

if TYPE_CHECKING:
    from kgkeras.data.graph import Graph

_FIRST_ROWS, _HUBS, _RELATIONS_SHOWN = 5, 5, 30
_MANY = 1.5  # Answers to a query, on average, as in Bordes et al. (2013).


@dataclass(frozen=True, repr=False, eq=False)
class Summary:
    """What `Graph.summary` returns. Print it, or read its fields.

    Attributes:
        facts: the number of distinct facts.
        entities: the number of entities in them.
        relations: the number of relations in them.
        duplicates: the rows that repeated an earlier one.
        loops: the facts whose head is their tail.
        case_twins: the pairs of labels that differ only in letter case.
        first_rows: the first facts, as they were read.
        degrees: the `min`, `median`, `mean` and `max` of an entity's number of facts.
        hubs: the entities with the most facts, with the columns `entity` and `facts`.
        by_relation: a row for each, the largest first: `relation`, `facts`, `tails_per_head`,
            `heads_per_tail`, `kind`, `symmetric`, `inverse` and `given_away`.
        test_facts: the size of the test split, or 0 if there is none.
        given_away: the test facts that stand reversed in the training split, under their
            relation's inverse or a symmetric relation. With no test split, the graph's own
            facts that stand so.
    """

    facts: int
    entities: int
    relations: int
    duplicates: int
    loops: int
    case_twins: list[tuple[str, str]]
    first_rows: pd.DataFrame
    degrees: dict[str, float]
    hubs: pd.DataFrame
    by_relation: pd.DataFrame
    test_facts: int
    given_away: pd.DataFrame

    @classmethod
    def of(cls, graph: "Graph", training: np.ndarray, test: np.ndarray) -> Self:
        ids, counts = graph.ids, degrees(graph.ids)
        inverse = inverses(training, len(graph.relation_vocabulary))
        judged = test if len(test) else training
        leaked = judged[given_away(judged, training, inverse, len(graph.entity_vocabulary))]
        by_relation = _by_relation(graph, inverse, leaked)
        present = counts[counts > 0]
        hubs = np.argsort(-counts, kind="stable")[: min(_HUBS, len(present))]
        measures: dict[str, Any] = {
            "min": np.min,
            "median": np.median,
            "mean": np.mean,
            "max": np.max,
        }
        return cls(
            len(ids),
            len(present),
            len(by_relation),
            graph.repeats,
            int((ids[:, 0] == ids[:, 2]).sum()),
            graph.entity_vocabulary.twins(str.lower) + graph.relation_vocabulary.twins(str.lower),
            graph.take(slice(_FIRST_ROWS)).to_frame(),
            {name: float(f(present)) if len(ids) else 0.0 for name, f in measures.items()},
            pd.DataFrame({"entity": graph.entity_vocabulary.decode(hubs), "facts": counts[hubs]}),
            by_relation,
            len(test),
            graph.with_ids(leaked).to_frame(),
        )

    def to_dict(self) -> dict[str, Any]:
        """Returns the fields as JSON can hold them, with `given_away` as a count."""
        fields = {**vars(self), "given_away": len(self.given_away)}
        tables = {k: v.to_dict("records") for k, v in fields.items() if isinstance(v, pd.DataFrame)}
        return fields | tables

    def __repr__(self) -> str:
        lines = [
            f"{self.facts:,} facts, {self.entities:,} entities, {self.relations:,} relations. "
            f"{self.duplicates:,} duplicate rows, {self.loops:,} loops."
        ]
        if not self.facts:
            return lines[0]
        for one, other in self.case_twins[:1]:
            count = f"{len(self.case_twins):,} pairs of labels differ only in letter case"
            lines.append(visible(f'{count}, such as "{one}" and "{other}".'))
        spread = ", ".join(f"{name} {round(v, 1):,.10g}" for name, v in self.degrees.items())
        lines += ["", "The first rows, as read:", as_text(self.first_rows)]
        lines += ["", f"Facts of an entity: {spread}. The most:", as_text(self.hubs)]
        table = self.by_relation[:_RELATIONS_SHOWN]
        kinds = table["kind"] + np.where(table["symmetric"], ", symmetric", "")
        table = table[["relation", "facts"]].assign(kind=kinds, inverse=table["inverse"])
        lines += ["", as_text(table if table["inverse"].notna().any() else table.iloc[:, :3])]
        if self.relations > _RELATIONS_SHOWN:
            lines.append(f"... and {self.relations - _RELATIONS_SHOWN:,} smaller relations.")
        whole = f"{self.test_facts:,} test facts" if self.test_facts else "the facts"
        lines += [
            "",
            f"An inverse or symmetric relation gives away {len(self.given_away):,} of {whole}."
            + " They are easy to predict, and flatter the metrics." * bool(len(self.given_away)),
        ]
        return "\n".join(lines)


def _by_relation(graph: "Graph", inverse: np.ndarray, leaked: np.ndarray) -> pd.DataFrame:
    labels = graph.relation_vocabulary
    sizes = np.bincount(graph.ids[:, 1], minlength=len(labels))
    rows = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    tails, heads = sizes[rows] / distinct_ends(graph.ids, len(labels))[:, rows]
    left, right = (np.where(answers >= _MANY, "many", "one") for answers in (heads, tails))
    others = [None if inverse[i] in (i, -1) else labels.labels[inverse[i]] for i in rows]
    return pd.DataFrame(
        {
            "relation": labels.decode(rows),
            "facts": sizes[rows],
            "tails_per_head": tails,
            "heads_per_tail": heads,
            "kind": [f"{a}-to-{b}" for a, b in zip(left, right, strict=True)],
            "symmetric": inverse[rows] == rows,
            "inverse": pd.Series(others, dtype=object),
            "given_away": np.bincount(leaked[:, 1], minlength=len(labels))[rows],
        }
    )
