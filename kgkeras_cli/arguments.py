"""The commands and their options."""

import argparse
from importlib.metadata import version

SCORERS = "TransH TransR TransD RotatE PairRE DistMult ComplEx SimplE HolE QuatE RESCAL"
TEXT_MODELS = {"dkrl": "conv", "tcrnn": "crnn", "tcran": "cran"}  # With their usual encoders.
MODELS = ("default", "transe", "transeplus", "dualtower", *TEXT_MODELS, *SCORERS.lower().split())
SAMPLERS = (
    "Uniform Bernoulli Degree InBatch Range Cooccurrence LocalClosedWorld HardNegative Adversarial"
)


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number of 1 or more, got {text!r}")
    return int(text)


def _rate(text: str) -> float:
    if not float(text) > 0:
        raise argparse.ArgumentTypeError(f"expected a number above 0, got {text!r}")
    return float(text)


def _share(text: str) -> float:
    return int(text) if text.isdecimal() else float(text)


def _column(text: str) -> str | int:
    return int(text) if text.strip().isdecimal() else text.strip()


def _columns(text: str) -> list[str | int]:
    return list(map(_column, text.split(",")))


def plain(text: str) -> str:
    name = text.lower().replace("+", "plus").replace("-", "").replace("_", "")
    return {"linkpredictor": "default", "hard": "hardnegative"}.get(name, name)


def _separator(text: str) -> str:
    return "\t" if text in ("tab", r"\t") else text


def _add_reading(command: argparse.ArgumentParser) -> None:
    group = command.add_argument_group("reading a file (by default, all is worked out)")
    group.add_argument(
        "--columns",
        type=_columns,
        metavar="H,R,T",
        help="names, or positions from 0, of the head, relation and tail columns",
    )
    group.add_argument(
        "--header", action=argparse.BooleanOptionalAction, help="whether there is a header"
    )
    group.add_argument("--separator", type=_separator, metavar="CHAR", help="such as ; or tab")
    group.add_argument("--encoding", metavar="NAME", help="such as cp1252 (default: utf-8)")
    group.add_argument("--sheet", type=_column, help="a name, or a position from 0, in a workbook")
    group.add_argument(
        "--literals", action=argparse.BooleanOptionalAction, help="whether RDF's become entities"
    )


def _add_texts(command: argparse.ArgumentParser, purpose: str) -> argparse._ArgumentGroup:
    group = command.add_argument_group("texts")
    group.add_argument("--descriptions", metavar="FILE", help=f"(label, text) rows, {purpose}")
    group.add_argument(
        "--text-columns",
        type=_columns,
        metavar="LABEL,TEXT",
        help="names, or positions from 0, of that file's columns",
    )
    group.add_argument("--text-separator", type=_separator, metavar="CHAR", help="of that file")
    group.add_argument("--text-encoding", metavar="NAME", help="of that file")
    group.add_argument("--text-sheet", type=_column, metavar="SHEET", help="of that file")
    group.add_argument("--text-language", metavar="TAG", help="preferred in RDF (default: en)")
    return group


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="kgkeras", description="Learn from (head, relation, tail) facts and find missing ones."
    )
    parser.add_argument("--version", action="version", version=version("kgkeras"))
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=summary, description=summary)
        sub.add_argument("--json", action="store_true", help="print one JSON object")
        return sub

    inspect = command("inspect", "show how some facts are read, and what is in them")
    inspect.add_argument("source", metavar="FILE|FOLDER|NAME")
    _add_reading(inspect)

    train = command("train", "train a model, test it and save it")
    train.add_argument(
        "source",
        nargs="?",
        metavar="FILE|FOLDER|NAME",
        help="a file of facts, a folder of train, valid and test files, or a benchmark set "
        "(default: the embedded sample)",
    )
    train.add_argument(
        "--model",
        type=plain,
        choices=MODELS,
        default="default",
        metavar="NAME",
        help=f"one of: {', '.join(MODELS)}",
    )
    train.add_argument(
        "--out", metavar="FILE", help="default: model.keras, with a number added if that exists"
    )
    train.add_argument(
        "--resume", action="store_true", help="go on with a run that was interrupted or killed"
    )
    train.add_argument(
        "--table-dtype", choices=("float32", "float16"), help="float16 halves the table's memory"
    )
    train.add_argument(
        "--mixed-precision", action="store_true", default=None, help="multiply in bfloat16"
    )
    train.add_argument("--epochs", type=_count, help="the most epochs (default: by graph size)")
    train.add_argument("--dim", type=_count, help="the width of a vector")
    train.add_argument("--negatives", type=_count, help="negatives for each fact")
    train.add_argument(
        "--sampler",
        type=plain,
        action="append",
        choices=SAMPLERS.lower().split(),
        metavar="NAME",
        help=f"repeat it to mix several equally. One of: {', '.join(SAMPLERS.lower().split())}",
    )
    train.add_argument("--types", metavar="FILE", help="(entity, type) rows, to widen ranges")
    train.add_argument("--false", metavar="FILE", help="false triples to train against")
    train.add_argument(
        "--weight", type=_column, metavar="COLUMN", help="the name or position of facts' weights"
    )
    train.add_argument("--batch-size", type=_count, help="facts in a batch")
    train.add_argument("--learning-rate", type=_rate, help="the rate at the start")
    train.add_argument("--n3", type=float, help="the weight of the N3 penalty")
    train.add_argument("--l2", type=float, help="the weight of the L2 penalty")
    train.add_argument("--dropout", type=float, help="the share of a query's numbers to drop")
    train.add_argument("--seed", type=int, default=0)
    for name in ("valid", "test"):
        train.add_argument(
            f"--{name}",
            type=_share,
            default=0.05,
            metavar="SHARE",
            help=f"held out as the {name} split if there is none (default: 0.05; 0 for none)",
        )
    texts = _add_texts(train, "or a folder with a file named descriptions")
    texts.add_argument(
        "--encoder",
        metavar="NAME",
        help="bow, conv, crnn, cran, or a pretrained model's name or folder (default: MiniLM)",
    )
    texts.add_argument("--fine-tune", type=_count, metavar="LAYERS", help="top layers to train")
    texts.add_argument(
        "--word-vectors", metavar="SOURCE", help="a word2vec file or a model, to start words from"
    )
    _add_reading(train)

    evaluate = command("evaluate", "print a model's filtered ranking metrics on some facts")
    evaluate.add_argument("model", metavar="MODEL")
    evaluate.add_argument(
        "source", metavar="FILE|FOLDER|NAME", help="of a folder or a named set, the test split"
    )
    evaluate.add_argument(
        "--skip-unknown", action="store_true", help="skip facts with a label that the model lacks"
    )
    _add_texts(evaluate, "of entities that are new to the model")
    _add_reading(evaluate)

    calibrate = command("calibrate", "teach a saved model to give probabilities")
    calibrate.add_argument("model", metavar="MODEL")
    calibrate.add_argument(
        "source",
        nargs="?",
        metavar="FILE|FOLDER|NAME",
        help="true facts that were not trained on; of a folder or a named set, the valid split "
        "(default: all that were held out from the model)",
    )
    false = calibrate.add_mutually_exclusive_group()
    false.add_argument("--false", metavar="FILE", help="false triples (default: sampled ones)")
    false.add_argument(
        "--label", type=_column, metavar="COLUMN", help="FILE's column that says true or false"
    )
    calibrate.add_argument(
        "--base-rate", type=float, metavar="SHARE", help="how many of your questions are true"
    )
    calibrate.add_argument(
        "--skip-unknown", action="store_true", help="skip triples with a label that the model lacks"
    )
    _add_reading(calibrate)

    predict = command("predict", "fill in the slot that is left out, or score a whole triple")
    predict.add_argument("model", metavar="MODEL")
    predict.add_argument(
        "source",
        nargs="?",
        metavar="FILE",
        help="a query in each row, with ? or nothing to fill in",
    )
    for name in ("head", "relation", "tail"):
        predict.add_argument(f"--{name}", metavar="LABEL")
    predict.add_argument("-k", "--k", type=_count, default=10, help="answers (default: 10)")
    predict.add_argument("--include-known", action="store_true", help="show training facts too")
    _add_texts(predict, "of entities that are new to the model")

    _add_reading(predict)

    discover = command("discover", "list the facts that are most likely to be missing")
    discover.add_argument("model", metavar="MODEL")
    discover.add_argument("-k", "--k", type=_count, default=20, help="facts (default: 20)")
    discover.add_argument(
        "--relation", action="append", metavar="LABEL", help="only of this one; may be repeated"
    )
    discover.add_argument(
        "--include-held-out", action="store_true", help="show validation and test facts too"
    )

    similar = command("similar", "list the entities that are most like some, or like a text")
    similar.add_argument("model", metavar="MODEL")
    similar.add_argument("labels", nargs="*", metavar="LABEL")
    for name, value, purpose in (
        ("entity", "LABEL", "one more label, which may start with a dash"),
        ("text", "TEXT", "free text, for a model with texts"),
        ("candidate", "LABEL", "choose only among these"),
    ):
        similar.add_argument(f"--{name}", action="append", default=[], metavar=value, help=purpose)
    similar.add_argument("--all", action="store_true", help="ask for every entity")
    similar.add_argument("-k", "--k", type=_count, default=10, help="for each query (default: 10)")
    similar.add_argument(
        "--approximate",
        action="store_true",
        help="use an index: quicker for --all on a large graph",
    )

    export = command("export", "write a model's vectors or scores for another program")
    export.add_argument("model", metavar="MODEL")
    export.add_argument(
        "out",
        metavar="OUT",
        help="a .npz, .parquet, .txt or .vec file, a folder, or a .keras file for --without-facts",
    )
    export.add_argument(
        "--format",
        metavar="NAME",
        help="numpy, parquet, word2vec, projector or savedmodel (default: by OUT's ending)",
    )
    export.add_argument(
        "--without-facts", action="store_true", help="copy the model, less its facts and texts"
    )
    export.add_argument("--kind", choices=("entity", "relation"), default="entity")
    export.add_argument(
        "--space", metavar="TEXT", help="replaces the blanks that the format cannot hold in a label"
    )
    for sub in (similar, export):
        sub.add_argument("--view", choices=("facts", "text"), help="use only that side's vectors")
        _add_texts(sub, "of entities that are new to the model")
    for sub in (predict, discover, similar):
        sub.add_argument("--out", metavar="FILE", help="write a .xlsx, .csv, .tsv or .parquet file")
    return parser
