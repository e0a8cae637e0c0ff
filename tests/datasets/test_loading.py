import pytest

import kgkeras as kg
from kgkeras.datasets.loading import SAMPLE
from kgkeras.errors import DataWarning


def write(folder, **files):
    for name, text in files.items():
        (folder / name.replace("_", ".")).write_text(text)
    return folder


def test_splits_share_labels_and_keep_unseen_entities(tmp_path):
    write(tmp_path, Train_csv="b,r,c\nc,r,d\n", dev_txt="b\tr\td\n", test_tsv="a\tr\tb\n")
    splits = kg.datasets.load(tmp_path)
    assert [len(part) for part in splits] == [2, 1, 1]
    assert list(splits.test) == [("a", "r", "b")]
    assert splits.train.entities == ["a", "b", "c", "d"]


def test_no_fact_is_in_two_splits(tmp_path):
    write(tmp_path, train_csv="a,r,b\nb,r,c\n", test_csv="a,r,b\na,r,c\n")
    with pytest.warns(DataWarning, match="1 facts of .*test.csv are in an earlier split"):
        _, valid, test = kg.datasets.load(tmp_path)
    assert (list(valid), list(test)) == ([], [("a", "r", "c")])


def test_errors(tmp_path):
    with pytest.raises(FileNotFoundError, match="sample"):
        kg.datasets.load("no-such-set")
    with pytest.raises(FileNotFoundError, match="no train"):
        kg.datasets.load(tmp_path)
    with pytest.raises(ValueError, match=r"both train\.csv and train\.tsv"):
        kg.datasets.load(write(tmp_path, train_csv="a,r,b", train_tsv="a,r,c"))


def test_the_sample():
    train, valid, test = kg.datasets.load("sample")
    assert (len(train), len(valid), len(test)) == (8407, 467, 467)
    assert ("Paris", "part_of", "France") in set(train)
    folder = SAMPLE
    lines = (folder / "descriptions.tsv").read_text("utf-8").splitlines()
    assert [line.split("\t")[0] for line in lines] == train.entities
    assert "Princeton" in (folder / "LICENSE").read_text("utf-8")
    assert sum(path.stat().st_size for path in folder.iterdir()) < 1_000_000


@pytest.mark.parametrize(
    ("name", "counts"),
    [("wn18rr", (40_943, 11, 86_835, 3_034, 3_134)), ("nations", (14, 55, 1_592, 199, 201))],
)
def test_published_counts(data, name, counts):
    splits = kg.datasets.load(data / name)
    assert (len(splits.train.entities), len(splits.train.relations), *map(len, splits)) == counts
