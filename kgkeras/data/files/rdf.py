"""N-Triples, Turtle and their forms with named graphs."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from kgkeras.data.columns import ROLES
from kgkeras.data.files.opening import as_text, ending, open_bytes
from kgkeras.data.table import Table
from kgkeras.errors import LimitError, import_extra, report
from kgkeras.progress import if_slow

ENDINGS = (".nt", ".nq", ".ttl", ".trig")
_TYPE = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type"
_RDFS, _SKOS = "http://www.w3.org/2000/01/rdf-schema#", "http://www.w3.org/2004/02/skos/core#"
_SCHEMA = ("http://schema.org/", "https://schema.org/")
# In order of preference.
_NAMES = (f"{_RDFS}label", f"{_SKOS}prefLabel", *(f"{base}name" for base in _SCHEMA))
_COMMENTS = (
    f"{_RDFS}comment",
    f"{_SKOS}definition",
    *(f"{base}description" for base in (*_SCHEMA, "http://purl.org/dc/terms/")),
)
_RANDOM_ID = re.compile("[0-9a-f]{26,32}")


def read_facts(path: Path, encoding: str, literals: bool | None) -> Table:
    rows, left_out = [], 0
    for head, relation, tail in _statements(path, encoding):
        if isinstance(tail, str) or literals:
            rows.append((head, relation, str(tail)))
        else:
            left_out += 1
    if left_out and (literals is None or not rows):
        report(
            f"{left_out:,} statements of {path} end in a literal, and are left out. Labels and "
            "comments can be read as descriptions. To make them entities, pass literals=True."
        )
    elif not rows:
        report(f"{path} has no statements.")
    return Table(pd.DataFrame(rows, columns=ROLES, dtype=object), str(path), may_be_empty=True)


def read_types(path: Path, encoding: str) -> Table:
    pairs = [(s, str(o)) for s, predicate, o in _statements(path, encoding) if predicate == _TYPE]
    return Table(pairs, str(path))


def read_texts(path: Path, encoding: str, language: str) -> Table:
    """Gives each subject's name and comment: in the language, or else in none, or else in any."""
    wanted = {
        predicate: (slot, rank)
        for slot, predicates in enumerate((_NAMES, _COMMENTS))
        for rank, predicate in enumerate(predicates)
    }
    language = language.lower()
    best: dict[str, dict[int, tuple[Any, ...]]] = defaultdict(dict)
    for subject, predicate, value in _statements(path, encoding):
        if predicate in wanted and hasattr(value, "language"):
            (slot, rank), tag = wanted[predicate], (value.language or "").lower()
            foreign = not f"{tag}-".startswith(f"{language}-")
            offer = foreign, bool(tag), rank, tag, value.value
            best[subject][slot] = min(best[subject].get(slot, offer), offer)
    if not best:
        raise ValueError(f"{path} has no rdfs:label, rdfs:comment or the like.")
    texts = {s: ": ".join(found[slot][-1] for slot in sorted(found)) for s, found in best.items()}
    return Table(texts, str(path))


def _statements(path: Path, encoding: str) -> Iterator[tuple[str, str, Any]]:
    """A node comes as its label, and a literal or a quoted triple as it is."""
    oxigraph = import_extra("pyoxigraph", "rdf")
    numbers: dict[str, int] = {}
    has_brackets = ending(path) in (".ttl", ".trig")

    def label(term: Any) -> Any:
        if isinstance(term, oxigraph.NamedNode):
            return term.value
        if not isinstance(term, oxigraph.BlankNode):
            return term
        if has_brackets and _RANDOM_ID.fullmatch(term.value):  # As the parser names a `[ ]`.
            return f"_:{path.name}#{numbers.setdefault(term.value, len(numbers) + 1)}"
        return f"_:{term.value}"

    kind = oxigraph.RdfFormat.from_extension(ending(path)[1:])
    with open_bytes(path) as raw:
        text = as_text(raw, "utf-8-sig" if encoding == "utf-8" else encoding)
        try:  # Real dumps have IRIs that are relative, or break the rules.
            for quad in if_slow(oxigraph.parse(text, kind, lenient=True), "Reading statements"):
                yield label(quad.subject), quad.predicate.value, label(quad.object)
        except (SyntaxError, UnicodeError) as error:
            raise ValueError(f"{path} is not valid {kind.name}: {error}") from None
        except MemoryError as error:
            raise LimitError(f"{path}: a term is over the parser's limit ({error}).") from None
