import json
from collections import Counter

import pytest
from hypothesis import given

import kgkeras as kg
from tests.helpers import id_facts, write_facts


@given(id_facts)
def test_it_equals_a_plain_count(facts):
    facts = list(dict.fromkeys([*facts, *((t, 2 - r, h) for h, r, t in facts[1:] if r)]))
    summary = kg.read_triples(facts).summary()
    degrees = Counter(entity for fact in facts for entity in fact[::2])
    assert (summary.entities, summary.degrees["max"]) == (len(degrees), max(degrees.values()))
    for row in summary.by_relation.itertuples():
        own = [(h, t) for h, r, t in facts if r == row.relation]
        assert row.tails_per_head == len(own) / len({h for h, _ in own})
        assert row.heads_per_tail == len(own) / len({t for _, t in own})
        own = [(h, t) for h, t in own if h != t]
        most = max(sum((t, r, h) in facts for h, t in own) for r in range(3))
        assert row.given_away == most * (most >= 0.8 * len(own))
    assert json.loads(json.dumps(summary.to_dict()))["facts"] == len(facts)


def test_kinds_and_what_a_split_gives_away(graph):
    train, _, test = graph.split(0, 0.05)
    table = graph.summary().by_relation.set_index("relation")
    assert table["kind"].tolist() == ["many-to-many", "one-to-one", "one-to-one"]
    assert table["symmetric"].tolist() == [True, False, False]
    assert table["inverse"].tolist() == [None, "previous", "next"]
    mirror = {"next": "previous", "previous": "next", "teammate": "teammate"}
    leaked = [[h, r, t] for h, r, t in test if (t, mirror[r], h) in set(train)]
    for part in (train, test):
        assert part.summary().given_away.to_numpy().tolist() == leaked
    assert f"gives away {len(leaked)} of 18 test facts" in str(train.summary())


def test_inspect_counts_repeats_and_a_label_cannot_steer_the_terminal(tmp_path, capsys):
    from kgkeras_cli.main import main

    write_facts(path := tmp_path / "f.csv", [("007", "r", "\x1b[2Jx"), *[("007", "r", "1e3")] * 3])
    assert main(["inspect", str(path)]) == 0
    text = capsys.readouterr().out
    assert all(
        part in text for part in ("2 duplicate rows", "one-to-many", "007", "1e3", r"\x1b[2J")
    )


@pytest.mark.filterwarnings("ignore::kgkeras.errors.DataWarning")
def test_wn18_is_mostly_given_away_as_published(data):
    summary = kg.datasets.load(data / "wn18").test.summary()
    assert len(summary.given_away) / summary.test_facts == pytest.approx(0.94, abs=0.01)
