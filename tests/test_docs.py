import re
import runpy

import pytest

from tests.helpers import ROOT, ring_facts


@pytest.mark.parametrize("page", ["README.md", "docs/tutorial.md", "docs/training.md"])
def test_the_code_on_a_page_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    names = {"__name__": "page"}
    exec("\n".join(blocks), names)
    assert len(names["model"].top_k(head="Lyon", relation="part_of")) == 10


def test_the_example(tmp_path, monkeypatch, capsys):
    (tmp_path / "facts.csv").write_text("\n".join(map(",".join, ring_facts())))
    monkeypatch.setattr("sys.argv", ["missing_links.py", str(tmp_path / "facts.csv")])
    best = runpy.run_path(str(ROOT / "examples/missing_links.py"))["best"]
    assert (best["tail"] == best["held_out"]).mean() > 0.5
    assert "held_out" in capsys.readouterr().out
