"""A TensorFlow SavedModel that scores labels."""

from pathlib import Path

from keras import ops

from kgkeras.backend import Tensor
from kgkeras.backend.saved_model import write_labelled_function
from kgkeras.data.knowledge import Knowledge
from kgkeras.errors import NotFiniteError
from kgkeras.evaluation.kernels import Kernels
from kgkeras.evaluation.scoring import NOT_FINITE


def write_scorer(
    path: Path, kernels: Kernels, knowledge: Knowledge, slots: tuple[str, ...]
) -> None:
    """`slots` names the inputs: two entities, and perhaps a relation between them."""
    if not kernels.weights_are_finite():
        raise NotFiniteError(NOT_FINITE)

    def score(head: Tensor, *others: Tensor) -> Tensor:
        directed = 2 * others[0] if len(others) == 2 else 0 * head
        return kernels.score_ids(ops.stack([head, directed, others[-1]])[..., None])[:, 0]

    labels = {
        kind.kind: list(map(str, kind.labels)) for kind in (knowledge.entities, knowledge.relations)
    }
    kinds = {slot: "relation" if slot == "relation" else "entity" for slot in slots}
    write_labelled_function(path, score, kernels.variables, kinds, labels)
