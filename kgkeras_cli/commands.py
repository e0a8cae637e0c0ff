"""What each command does. Each returns its result as data and as text."""

import os
import shlex
import time
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd

import kgkeras as kg
from kgkeras.data.read import refuse_labelled
from kgkeras.data.sources import Reading, is_table
from kgkeras.data.triples import union
from kgkeras.exports import format_for
from kgkeras_cli import interruption
from kgkeras_cli.arguments import SCORERS
from kgkeras_cli.fitting import fit_and_save, sampler_for
from kgkeras_cli.texts import descriptions, text_arguments

Result = tuple[dict[str, Any], str]

_MODELS: dict[str, Callable[..., Any]] = {
    "default": kg.models.LinkPredictor,
    "transe": kg.models.TransE,
    "transeplus": kg.models.TransEPlus,
    "dualtower": kg.models.DualTower,
    "dkrl": kg.models.DKRL,
    "tcrnn": kg.models.TCRNN,
    "tcran": kg.models.TCRAN,
}
_SCORERS = {name.lower(): getattr(kg.layers, f"{name}Layer") for name in SCORERS.split()}
_SETTINGS = "dim negatives batch_size epochs n3 l2 dropout table_dtype mixed_precision".split()
_SCORES_WORTH_A_BAR = 2e9


def train(args: Namespace) -> Result:
    start = time.perf_counter()
    out = interruption.output_path(args.out, args.resume)
    train, valid, test = _splits(args)
    false = _false_triples(args)
    print(
        f"{len(train.entities):,} entities, {len(train.relations):,} relations. Facts: "
        f"{len(train):,} to train, {len(valid):,} to validate, {len(test):,} to test."
    )

    chosen = {name: value for name in _SETTINGS if (value := getattr(args, name)) is not None}
    if args.model in _SCORERS:
        chosen["scorer"] = _SCORERS[args.model]()
    build = _MODELS.get(args.model, kg.models.LinkPredictor)
    links = build is not kg.models.DualTower
    if links:
        chosen["validation_data"] = valid
    model = build(train, seed=args.seed, **chosen, **text_arguments(args))
    if args.learning_rate:
        model.optimizer.learning_rate = args.learning_rate
    sampler = sampler_for(model, train, args.sampler, args.types, false)
    epoch = fit_and_save(model, sampler, valid, out)

    metrics = _metrics(model, test) if len(test) else {}
    result = {**metrics, "model": str(out), "epoch": epoch, "seconds": time.perf_counter() - start}
    head, relation, _ = next(iter(train.with_ids((test if len(test) else train).ids[:1])))
    hint = ["kgkeras", "predict", str(out), f"--head={head}", f"--relation={relation}"]
    hint = hint if links else ["kgkeras", "similar", str(out), f"--entity={head}"]
    lines = [_describe(metrics, f"{len(test):,} test facts")] if metrics else []
    return result, "\n".join(
        [*lines, f"Saved {out}. Ask it, for example:", "  " + shlex.join(hint)]
    )


def evaluate(args: Namespace) -> Result:
    model = _load(args)
    data = _read(args)
    graph = data.test if isinstance(data, kg.Splits) else data
    if isinstance(model, kg.models.LinkPredictor):
        graph = model.knowledge.align(graph, args.skip_unknown)
    metrics = _metrics(model, graph, skip_unknown=args.skip_unknown)
    return {**metrics, "facts": len(graph)}, _describe(metrics, f"{len(graph):,} facts")


def calibrate(args: Namespace) -> Result:
    model = _of_links(kg.load_model(args.model), args)
    false = _false_triples(args)
    if args.label is None:
        if os.path.isfile(args.source):
            refuse_labelled(args.source, Reading(**_reading(args)))
        data = _read(args)
        true = data.valid if isinstance(data, kg.Splits) else data
    else:
        true, false = kg.read_labelled(args.source, label=args.label, **_reading(args))
    found = model.calibrate(true, false, args.base_rate, skip_unknown=args.skip_unknown)
    model.save(args.model)
    result = {"model": args.model, "base_rate": found.base_rate, "sampled": found.sampled}
    return result, (
        f"Calibrated {args.model} against {'sampled' if found.sampled else 'your'} false triples, "
        f"for questions of which {found.base_rate:.3g} are true."
    )


def predict(args: Namespace) -> Result:
    model = _of_links(_load(args), args)
    slots = {"head": args.head, "relation": args.relation, "tail": args.tail}
    if None in slots.values():
        answers = model.top_k(**slots, k=args.k, exclude_known=not args.include_known)
    else:
        graph = model.knowledge.align(kg.read_triples([slots]))
        answers = graph.to_frame().assign(score=model.predict(graph))
    if model.calibration and len(answers):
        triples = answers[["head", "relation", "tail"]]
        answers = answers.assign(
            probability=model.predict_proba(triples), true=model.classify(triples)
        )
    return _table(answers)


def similar(args: Namespace) -> Result:
    labels = [*args.labels, *args.entity]
    if bool(labels) + bool(args.text) + args.all != 1:
        raise ValueError("Give one of: labels, --text or --all.")
    model = _load(args)
    queries = {"text": args.text} if args.text else {"entity": labels or model.entities}
    options = {"view": args.view, "approximate": args.approximate}
    return _table(model.similar(**queries, k=args.k, candidates=args.candidate or None, **options))


def export(args: Namespace) -> Result:
    format = format_for(args.out, args.format)
    _load(args).export(args.out, format, kind=args.kind, view=args.view, space=args.space)
    return {"out": args.out, "format": format}, f"Wrote {args.out}."


def _metrics(model: Any, facts: kg.Graph, **options: Any) -> dict[str, float]:
    slow = len(facts) * len(model.knowledge.entities) >= _SCORES_WORTH_A_BAR
    return model.evaluate(facts, return_dict=True, verbose=int(slow), **options)


def _table(answers: pd.DataFrame) -> Result:
    text = answers.to_string(index=False, float_format="{:.3f}".format)
    return {"answers": answers.to_dict("records")}, text if len(answers) else "No answer is left."


def _of_links(model: Any, args: Namespace) -> kg.models.LinkPredictor:
    if not isinstance(model, kg.models.LinkPredictor):
        raise ValueError(f"{args.model} is a DualTower, with no relations. Use kgkeras similar.")
    return model


def _load(args: Namespace) -> Any:
    model = kg.load_model(args.model, compile=False)
    return model if args.descriptions is None else model.extend(descriptions=descriptions(args))


def _read(args: Namespace) -> kg.Graph | kg.Splits:
    source = "sample" if args.source is None else args.source
    if args.source and os.path.exists(source):
        source = Path(source)  # A folder of the user's wins over a named set.
    is_file = isinstance(source, Path) and is_table(source)
    read = kg.read_triples if is_file else kg.datasets.load
    return read(source, weight=getattr(args, "weight", None), **_reading(args))


def _false_triples(args: Namespace) -> kg.Graph | None:
    return None if args.false is None else kg.read_triples(args.false, **_reading(args))


def _reading(args: Namespace) -> dict[str, Any]:
    return {"columns": args.columns, "header": args.header, "separator": args.separator}


def _splits(args: Namespace) -> kg.Splits:
    """Reads the source, and holds out from its training facts any split that it lacks."""
    data = _read(args)
    if isinstance(data, kg.Graph):
        return data.split(args.valid, args.test, args.seed)
    if len(data.valid) and len(data.test):
        return data
    shares = (0 if len(data.valid) else args.valid, 0 if len(data.test) else args.test)
    more = data.train.split(*shares, args.seed)
    held_out = [union(old.ids, new.ids) for old, new in zip(data[1:], more[1:], strict=True)]
    return kg.Splits.of([more.train, *map(data.train.with_ids, held_out)])


def _describe(metrics: dict[str, float], facts: str) -> str:
    values = "  ".join(
        f"{name} {value:.{1 if name == 'mr' else 3}f}" for name, value in metrics.items()
    )
    return f"Filtered ranking of {facts}:\n  {values}"
