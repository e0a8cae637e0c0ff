"""Derives the embedded sample from WordNet 3.0: places, and the people and things tied to them.

apt-get install wordnet-base
python scripts/make_sample.py /usr/share/wordnet
"""

import argparse
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import kgkeras as kg
from kgkeras.datasets.loading import SAMPLE

# One direction of each of WordNet's pointers, so that no fact gives away its inverse.
RELATIONS = {
    "@": "kind_of",
    "@i": "instance_of",
    "#p": "part_of",
    "#m": "member_of",
    ";r": "from_region",
    ";c": "has_topic",
}
LOCATIONS = 15  # The number of the lexicographer file noun.location.


class Synset(NamedTuple):
    word: str
    topic: int
    gloss: str
    links: list[tuple[str, str]]


def read_nouns(folder: Path) -> tuple[dict[str, Synset], str]:
    """Returns the noun synsets by offset, and the licence at the top of their file."""
    synsets, licence = {}, []
    for line in (folder / "data.noun").read_text(encoding="ascii").splitlines():
        if line.startswith("  "):
            licence.append(line.strip().partition(" ")[2])
            continue
        record, _, gloss = line.partition(" | ")
        fields = record.split()
        pointers = fields[5 + 2 * int(fields[3], 16) :]
        links = [
            (RELATIONS[symbol], target)
            for symbol, target, kind in zip(*(pointers[i::4] for i in range(3)), strict=True)
            if symbol in RELATIONS and kind == "n"
        ]
        definition = gloss.split('; "')[0].strip()
        synsets[fields[0]] = Synset(fields[4].replace("_", " "), int(fields[1]), definition, links)
    return synsets, "\n".join(licence) + "\n"


def choose_facts(synsets: dict[str, Synset]) -> list[tuple[str, str, str]]:
    """Returns the facts about places and about what links to one, less the lone entities."""
    places = {offset for offset, synset in synsets.items() if synset.topic == LOCATIONS}
    facts = {
        (offset, relation, target)
        for offset, synset in synsets.items()
        if offset in places or any(target in places for _, target in synset.links)
        for relation, target in synset.links
    }
    while True:
        degree = Counter(offset for fact in facts for offset in fact[::2])
        kept = {fact for fact in facts if min(degree[fact[0]], degree[fact[2]]) > 1}
        if kept == facts:
            return sorted(facts)
        facts = kept


def choose_labels(synsets: dict[str, Synset], facts: list[tuple[str, str, str]]) -> dict[str, str]:
    """Names a synset by its first word. Namesakes with fewer facts get "(2)" and so on."""
    degree = Counter(offset for fact in facts for offset in fact[::2])
    seen: Counter[str] = Counter()
    labels = {}
    for offset in sorted(degree, key=lambda offset: (-degree[offset], offset)):
        word = synsets[offset].word
        seen[word] += 1
        labels[offset] = word if seen[word] == 1 else f"{word} ({seen[word]})"
    return labels


def write(path: Path, rows: list[tuple[object, ...]]) -> None:
    path.write_text("".join("\t".join(map(str, row)) + "\n" for row in rows), encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description="Derives the embedded sample from WordNet 3.0.")
    parser.add_argument("wordnet", type=Path, help="the folder that holds data.noun")
    parser.add_argument("--out", type=Path, default=SAMPLE)
    args = parser.parse_args()

    synsets, licence = read_nouns(args.wordnet)
    facts = choose_facts(synsets)
    labels = choose_labels(synsets, facts)
    graph = kg.read_triples([(labels[h], relation, labels[t]) for h, relation, t in facts])
    args.out.mkdir(parents=True, exist_ok=True)
    for name, part in graph.split(valid=0.05, test=0.05, seed=0)._asdict().items():
        write(args.out / f"{name}.tsv", sorted(part))
    write(args.out / "descriptions.tsv", sorted((labels[o], synsets[o].gloss) for o in labels))
    (args.out / "LICENSE").write_text(licence, encoding="utf-8")
    print(graph)


if __name__ == "__main__":
    main()
