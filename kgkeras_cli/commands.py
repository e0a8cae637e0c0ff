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
from kgkeras.data.columns import ROLES
from kgkeras.data.questions import read_queries
from kgkeras.data.read import refuse_labelled
from kgkeras.data.sources import Reading
from kgkeras.exports import format_for
from kgkeras.exports.tables import check_ending
from kgkeras.terminal import as_text, visible
from kgkeras_cli import interruption, queries, reading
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


def inspect(args: Namespace) -> Result:
    data = reading.facts(args)
    if isinstance(data, kg.Graph):
        summary = data.summary()
        return summary.to_dict(), str(summary)
    summary, sizes = data.train.summary(), {k: len(part) for k, part in data._asdict().items()}
    text = f"{_sizes(data)}\n\nThe training split: {summary}"
    return {**summary.to_dict(), "splits": sizes}, text


def train(args: Namespace) -> Result:
    with interruption.claimed_output(args.out, args.resume) as out:
        return _train(args, out)


def _train(args: Namespace, out: Path) -> Result:
    start = time.perf_counter()
    train, valid, test = splits = reading.splits(args)
    false = reading.false_triples(args)
    print(_sizes(splits))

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
    hint = ["kgkeras", "discover", str(out)]
    if not links:
        entity = train.entities[train.ids[0, 0]]
        hint = ["kgkeras", "similar", str(out), visible(f"--entity={entity}")]
    lines = [_describe(metrics, f"{len(test):,} test facts")] if metrics else []
    return result, "\n".join(
        [*lines, f"Saved {out}. Ask it, for example:", "  " + shlex.join(hint)]
    )


def evaluate(args: Namespace) -> Result:
    model = _load(args)
    data = reading.facts(args)
    graph = data.test if isinstance(data, kg.Splits) else data
    if isinstance(model, kg.models.LinkPredictor):
        graph = model.knowledge.align(graph, args.skip_unknown)
    metrics = _metrics(model, graph, skip_unknown=args.skip_unknown)
    return {**metrics, "facts": len(graph)}, _describe(metrics, f"{len(graph):,} facts")


def calibrate(args: Namespace) -> Result:
    model = _of_links(kg.load_model(args.model), args)
    false = reading.false_triples(args)
    if args.source is None:
        true = model.knowledge.graph(model.knowledge.held_out)
        if args.label is not None or not len(true):
            cause = "--label is of a file" if len(true) else f"{args.model} has no held-out facts"
            raise ValueError(f"{cause}. Give a FILE of facts that were not trained on.")
    elif args.label is None:
        if os.path.isfile(args.source):
            refuse_labelled(args.source, Reading(**reading.options(args)))
        data = reading.facts(args)
        true = data.valid if isinstance(data, kg.Splits) else data
    else:
        true, false = kg.read_labelled(args.source, label=args.label, **reading.options(args))
    found = model.calibrate(true, false, args.base_rate, skip_unknown=args.skip_unknown)
    model.save(args.model)
    result = {"model": args.model, "base_rate": found.base_rate, "sampled": found.sampled}
    return result, (
        f"Calibrated {args.model} against {'sampled' if found.sampled else 'your'} false triples, "
        f"for questions of which {found.base_rate:.3g} are true."
    )


def predict(args: Namespace) -> Result:
    slots = {role: getattr(args, role) for role in ROLES}
    if args.source is not None and any(label is not None for label in slots.values()):
        raise ValueError("Give either a FILE of queries, or --head, --relation and --tail.")
    _check_out(args)
    model = _of_links(_load(args), args)
    options = {"k": args.k, "exclude_known": not args.include_known}
    if args.source is not None:
        asked = read_queries(args.source, model.knowledge, Reading(**reading.options(args)))
        answers = queries.answer(model, asked, **options)
    elif None in slots.values():
        answers = model.top_k(**slots, **options)
    else:
        graph = model.knowledge.align(kg.read_triples([slots]))
        answers = graph.to_frame().assign(score=model.predict(graph))
    if model.calibration and len(answers):
        triples = answers[list(ROLES)]
        answers = answers.assign(
            probability=model.predict_proba(triples), true=model.classify(triples)
        )
    return _table(answers, args)


def discover(args: Namespace) -> Result:
    _check_out(args)
    model = _of_links(kg.load_model(args.model, compile=False), args)
    found = model.discover(args.k, args.relation, not args.include_held_out)
    return _table(found if args.include_held_out else found.drop(columns="held_out"), args)


def similar(args: Namespace) -> Result:
    labels = [*args.labels, *args.entity]
    if bool(labels) + bool(args.text) + args.all != 1:
        raise ValueError("Give one of: labels, --text or --all.")
    _check_out(args)
    model = _load(args)
    asked = {"text": args.text} if args.text else {"entity": labels or model.entities}
    options = {"view": args.view, "approximate": args.approximate}
    found = model.similar(**asked, k=args.k, candidates=args.candidate or None, **options)
    return _table(found, args)


def export(args: Namespace) -> Result:
    if args.without_facts:
        if os.path.exists(args.out) and os.path.samefile(args.out, args.model):
            raise ValueError("The copy without facts needs another name than the model's.")
        _load(args).save(args.out, include_facts=False)
        return {"out": args.out, "format": "keras"}, f"Wrote {args.out}."
    format = format_for(args.out, args.format)
    _load(args).export(args.out, format, kind=args.kind, view=args.view, space=args.space)
    return {"out": args.out, "format": format}, f"Wrote {args.out}."


def _metrics(model: Any, facts: kg.Graph, **options: Any) -> dict[str, float]:
    slow = len(facts) * len(model.knowledge.entities) >= _SCORES_WORTH_A_BAR
    return model.evaluate(facts, return_dict=True, verbose=int(slow), **options)


def _check_out(args: Namespace) -> None:
    if args.out is not None:
        check_ending(Path(args.out))
        source = getattr(args, "source", None)
        if source and os.path.exists(args.out) and os.path.samefile(args.out, source):
            raise ValueError("--out would replace the file of queries. Choose another name.")


def _table(answers: pd.DataFrame, args: Namespace) -> Result:
    if args.out is not None:
        kg.write_table(answers, args.out)
        rows = len(answers)
        return {"out": args.out, "rows": rows}, f"Wrote {rows:,} rows to {args.out}."
    if args.json:
        return {"answers": answers.to_dict("records")}, ""
    return {}, as_text(answers) if len(answers) else "No answer is left."


def _sizes(splits: kg.Splits) -> str:
    train, valid, test = splits
    return (
        f"{len(train.entity_vocabulary):,} entities, {len(train.relations):,} relations. Facts: "
        f"{len(train):,} to train, {len(valid):,} to validate, {len(test):,} to test."
    )


def _of_links(model: Any, args: Namespace) -> kg.models.LinkPredictor:
    if not isinstance(model, kg.models.LinkPredictor):
        raise ValueError(f"{args.model} is a DualTower, with no relations. Use kgkeras similar.")
    return model


def _load(args: Namespace) -> Any:
    model = kg.load_model(args.model, compile=False)
    return model if args.descriptions is None else model.extend(descriptions=descriptions(args))


def _describe(metrics: dict[str, float], facts: str) -> str:
    values = "  ".join(
        f"{name} {value:.{1 if name == 'mr' else 3}f}" for name, value in metrics.items()
    )
    return f"Filtered ranking of {facts}:\n  {values}"
