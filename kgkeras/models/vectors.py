"""What every model tells of its entities: their vectors, texts and neighbours."""

import os
from typing import Any

import numpy as np
import pandas as pd

from kgkeras import exports
from kgkeras.atomic import replacing
from kgkeras.data.vocabulary import Label
from kgkeras.errors import positive_int, report
from kgkeras.evaluation.labelled import candidate_ids, label_ids
from kgkeras.layers import EmbeddingTable, TextEncoder
from kgkeras.models.trainable import TrainableModel


class VectorModel(TrainableModel):
    """Adds `embeddings`, `similar` and `export`."""

    _SLOTS: tuple[str, ...]  # The labels that a score is of.

    @property
    def entities(self) -> list[Label]:
        """The entities' labels, in the order of the rows of `entity_table`."""
        return self.knowledge.entities.labels

    @property
    def entity_table(self) -> EmbeddingTable:
        """The layer that holds the entities' vectors, to use in a model of your own."""
        return self.network.entities

    @property
    def encoder(self) -> TextEncoder | None:
        return self.fusion.encoder if self.fusion else None

    @property
    def descriptions(self) -> dict[Label, str]:
        """The text of each entity that has one."""
        pairs = (
            zip(self.knowledge.entities.labels, self._texts.texts, strict=True)
            if self._texts and not self._texts.encoded
            else ()
        )
        return {label: text for label, text in pairs if text}

    def entity_ids(self, labels: Any) -> np.ndarray:
        """Returns the rows of `entity_table` for some labels."""
        return label_ids(self.knowledge.entities, labels)

    def embeddings(
        self, labels: Any = None, kind: str = "entity", view: str | None = None
    ) -> pd.DataFrame:
        """Returns vectors, one a row, indexed by label.

        Args:
            labels: one label or several. By default, all.
            kind: `"entity"` or `"relation"`.
            view: in a model with texts, `"facts"` or `"text"`. The default is the view in which
                entities with and without facts can be compared.
        """
        table = self._vectors(labels, kind, view)
        return pd.DataFrame(table.read(slice(None)), index=table.labels, copy=False)

    def similar(
        self,
        entity: Any = None,
        k: int = 10,
        candidates: Any = None,
        *,
        text: Any = None,
        view: str | None = None,
        approximate: bool = False,
    ) -> pd.DataFrame:
        """Returns the k entities whose vectors have the greatest cosine with a query's.

        ```python
        model.similar(["Paris", "Lyon"], k=5)
        model.similar(text="a port on the Mediterranean")
        ```

        Args:
            entity: a label, or a list of labels. None is its own neighbour.
            k: the most neighbours for each query.
            candidates: the labels to choose from. By default, all.
            text: a text or a list of texts, in place of `entity`, for a model with texts.
            view: as in `embeddings`.
            approximate: whether a FAISS index, built at the first such call, may miss about 1
                in 20 of the neighbours. It needs the `search` extra. Scores are always exact, and
                so is a search among `candidates` or among fewer than 20,000 entities.

        Returns:
            The columns `entity` (the label or text), `neighbor`, `score` and `rank`.
        """
        if (entity is None) == (text is None):
            raise ValueError("Give either `entity` or `text`.")
        k, entities = positive_int("k", k), self.knowledge.entities
        self._check_view(view)
        among = None if candidates is None else candidate_ids(entities, candidates)
        kernels = self._scoring()
        if text is None:
            queries = label_ids(entities, entity)
            asked = entities.decode(queries)
            self._report_unlearnt(queries)
        else:
            store = self._text_store()
            if view == "facts":
                raise ValueError('A text cannot be compared in the view "facts".')
            asked = pd.Index(_as_texts(text))
            queries = store.free_vectors(list(asked))
        found = kernels.neighbors(view).search(queries, k, among, approximate)
        columns = asked[found.queries], entities.decode(found.ids), found.scores, found.positions
        return pd.DataFrame(
            dict(zip(("entity", "neighbor", "score", "rank"), columns, strict=True))
        )

    def export(
        self,
        filepath: str | os.PathLike[str],
        format: str | None = None,
        *,
        labels: Any = None,
        kind: str = "entity",
        view: str | None = None,
        space: str | None = None,
    ) -> None:
        """Writes the vectors, or the model's scores, for a program that has no kgkeras.

        An earlier export of that name is replaced, whole or not at all.

        Args:
            filepath: a file or, for the last two formats, a folder.
            format: `"numpy"`, `"parquet"`, `"word2vec"`, `"projector"` or `"tf_saved_model"`.
                The endings `.npz`, `.parquet`, and `.txt` or `.vec` stand for the first three.
            labels: as in `embeddings`.
            kind: the same.
            view: the same.
            space: what to write for each space, tab or line break that the format cannot
                hold in a label. By default such a label is refused.
        """
        format = exports.format_for(filepath, format)
        of_vectors = (labels is not None, kind != "entity", view is not None, space is not None)
        if format == exports.SAVED_MODEL and any(of_vectors):
            raise ValueError("A SavedModel takes no `labels`, `kind`, `view` or `space`.")
        with replacing(filepath, exports.FOLDERS.get(format)) as draft:
            if format == exports.SAVED_MODEL:
                exports.write_scorer(draft, self._scoring(), self.knowledge, self._SLOTS)
            else:
                exports.write_vectors(draft, format, self._vectors(labels, kind, view), space)

    def _vectors(self, labels: Any, kind: str, view: str | None) -> exports.Vectors:
        self._check_view(view)
        if kind not in ("entity", "relation"):
            raise ValueError(f'`kind` must be "entity" or "relation". Received: {kind!r}')
        vocabulary = self.knowledge.entities if kind == "entity" else self.knowledge.relations
        ids = np.arange(len(vocabulary)) if labels is None else label_ids(vocabulary, labels)
        index, kernels = vocabulary.decode(ids).rename(kind), self._scoring()
        return exports.Vectors(index, lambda rows: kernels.vectors(ids[rows], kind, view))

    def _check_view(self, view: str | None) -> None:
        if view not in (None, "facts", "text"):
            raise ValueError(f'`view` must be "facts" or "text". Received: {view!r}')
        if view == "text":
            self._required_texts()

    def _report_unlearnt(self, ids: np.ndarray) -> None:
        unlearnt = self.knowledge.training_degrees()[ids] == 0
        if self._texts:
            unlearnt &= ~self._texts.present[ids]
        if unlearnt.any():
            report(
                f"{unlearnt.sum():,} of the queries have no training fact and no text, such as "
                f'"{self.entities[ids[unlearnt][0]]}". Their neighbours mean nothing.'
            )


def _as_texts(given: Any) -> list[str]:
    texts = list(given) if pd.api.types.is_list_like(given) else [given]
    for text in texts:
        if not (isinstance(text, str) and text.strip()):
            raise ValueError(f"A query's `text` must have words in it. Received: {text!r}")
    return texts
