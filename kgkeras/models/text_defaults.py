"""The choices for a model with texts. docs/descriptions.md gives the reasons."""

import functools
from dataclasses import replace
from typing import Any

from kgkeras.data import Graph, read_descriptions
from kgkeras.data.knowledge import Knowledge
from kgkeras.data.statistics import Statistics
from kgkeras.data.texts import Texts, by_entity
from kgkeras.layers import PretrainedEncoder, ScoringLayer, TextEncoder, TransELayer, WordEncoder
from kgkeras.layers.fusion.base import Fusion
from kgkeras.layers.fusion.experts import Experts
from kgkeras.layers.fusion.four_terms import FourTerms
from kgkeras.layers.triple_scorer import TripleScorer
from kgkeras.models.habits import habits_of
from kgkeras.models.settings import Settings

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_MOST_FOREIGN_LETTERS = 0.01
_TEXTS_TO_LOOK_AT = 2000
_MANY_FACTS = 100_000


def prepare(
    knowledge: Knowledge,
    descriptions: Any,
    encoder: TextEncoder | None,
    settings: dict[str, Any],
    seed: int,
) -> tuple[Texts | None, TextEncoder | None]:
    """Returns the entities' texts and an encoder that is adapted to them, if there are texts."""
    if not isinstance(encoder, TextEncoder | None):
        raise TypeError(
            "`encoder` must be a layer such as kg.layers.DescriptionEncoder(), or a subclass "
            f"of kg.layers.WordEncoder. Received: {encoder!r}"
        )
    if descriptions is None:
        if given := [k for k, v in {"encoder": encoder, **settings}.items() if v is not None]:
            raise ValueError(f"`{given[0]}` needs `descriptions`, a text for each entity.")
        return None, None
    Settings(initializer=None, **settings)  # A slip should show before the texts are encoded.
    texts = by_entity(read_descriptions(descriptions), knowledge.entities)
    encoder = encoder or _encoder_for(texts)
    adapt = functools.partial(encoder.adapt, seed=seed)
    return Texts.of(texts, encoder.prepare if encoder.adapted else adapt), encoder


def _encoder_for(texts: list[str]) -> TextEncoder:
    texts = list(filter(None, texts))
    sample = "".join(text[:500] for text in texts[:: -(-len(texts) // _TEXTS_TO_LOOK_AT)])
    letters = list(filter(str.isalpha, sample))
    foreign = len(letters) - sum(map(str.isascii, letters))
    english = foreign <= _MOST_FOREIGN_LETTERS * len(letters)
    return PretrainedEncoder(ENGLISH if english else MULTILINGUAL)


def complete(
    settings: Settings, scorer: ScoringLayer, encoder: TextEncoder, graph: Graph
) -> Settings:
    """Fills in all but `text_weight`, which stays None if the model is to choose it."""
    translates = isinstance(scorer, TransELayer) and isinstance(encoder, WordEncoder)
    fusion = settings.fusion or ("four_terms" if translates else "experts")
    facts, negatives = usual_share(encoder)
    if isinstance(encoder, WordEncoder) and fusion != "experts":
        facts, negatives = (32, 32) if len(graph) >= _MANY_FACTS else (256, 64)
    return replace(
        settings,
        fusion=fusion,
        text_facts=settings.text_facts or facts,
        text_negatives=settings.text_negatives or negatives,
    )


def usual_share(encoder: TextEncoder) -> tuple[int, int]:
    """Returns how many of a batch's facts, and of its negatives, train the texts."""
    if isinstance(encoder, WordEncoder):
        return 128, 128
    return (16, 32) if encoder.learning_rates() else (128, 256)


def text_weight(settings: Settings, train: Graph, valid: Graph) -> float:
    if settings.text_weight is not None:
        return settings.text_weight
    graph = Statistics.of(train.ids, valid.ids)
    # The more the facts tell of an entity, the less a text can add.
    return round(min(0.45 / graph.density**0.5, 0.35) / (2 if graph.mostly_echoes else 1), 2)


def fusion_for(
    network: TripleScorer, encoder: TextEncoder, settings: Settings, seed: int
) -> Fusion:
    rate = habits_of(network.scorer).at_width(network.entities.dim).rate
    kind = Experts if settings.fusion == "experts" else FourTerms
    return kind(network, encoder, rate, seed)
