"""Named recipes with texts. Each returns a compiled `LinkPredictor` with the four-term energy."""

from typing import Any

from kgkeras.data import read_triples
from kgkeras.layers import ConvEncoder, DescriptionEncoder, TextEncoder
from kgkeras.models.link_predictor import LinkPredictor
from kgkeras.models.recipes import TransE, TransEPlus, is_large_and_echoing

# Found on FB15K and WN18, for mean rank and Hits@10.
ON_ECHOES = {"norm": 1, "margin": 9.0, "curriculum": False}


def DKRL(
    graph: Any,
    descriptions: Any,
    dim: int = 128,
    encoder: TextEncoder | None = None,
    **kwargs: Any,
) -> LinkPredictor:
    """DKRL (Xie et al., 2016), as a baseline: `TransE`'s training, with a CNN over each text.

    Args:
        graph: the training facts.
        descriptions: the texts, in any form that `read_descriptions` takes.
        dim: the width of a vector.
        encoder: by default a `ConvEncoder`. The paper's other is a `BagOfWordsEncoder`.
        **kwargs: passed to `TransE`.
    """
    recipe = _with_text(descriptions, encoder or ConvEncoder(), kwargs)
    return TransE(graph, dim, **{"text_weight": 0.75, **recipe})


def TCRNN(
    graph: Any,
    descriptions: Any,
    dim: int | None = 128,
    encoder: TextEncoder | None = None,
    **kwargs: Any,
) -> LinkPredictor:
    """T-CRNN: translations between entities' own vectors and those of a CNN and an RNN.

    ```python
    model = kg.models.TCRNN(train, kg.read_descriptions("descriptions.tsv"))
    ```

    It trains as `TransEPlus` does. On a large graph of echoes it has a margin of 9 and no
    curriculum, which gives a better Hits@10. There `curriculum=True` gives a better MRR.

    Args:
        graph: the training facts.
        descriptions: the texts, in any form that `read_descriptions` takes.
        dim: the width of a vector.
        encoder: by default a `DescriptionEncoder`.
        **kwargs: passed to `TransEPlus`.
    """
    graph = read_triples(graph)
    recipe = _with_text(descriptions, encoder or DescriptionEncoder(), kwargs)
    if not {"norm", "margin"} & kwargs.keys() and is_large_and_echoing(graph):
        recipe = {**ON_ECHOES, **recipe}
    return TransEPlus(graph, dim, **recipe)


def TCRAN(graph: Any, descriptions: Any, dim: int | None = 128, **kwargs: Any) -> LinkPredictor:
    """T-CRAN: `TCRNN`, in which each relation attends to its own part of a text.

    It takes the arguments of `TCRNN`. `model.attention` shows the weights.
    """
    encoder = kwargs.pop("encoder", None) or DescriptionEncoder(attention=True)
    if not encoder.attention:
        raise ValueError("T-CRAN needs an encoder with attention=True. Without, use TCRNN.")
    return TCRNN(graph, descriptions, dim, encoder, **kwargs)


def _with_text(descriptions: Any, encoder: TextEncoder, given: dict[str, Any]) -> dict[str, Any]:
    return {"descriptions": descriptions, "encoder": encoder, "fusion": "four_terms", **given}
