import json
import shutil
import sys

import numpy as np
import pytest

from kgkeras.layers import PretrainedEncoder
from tests.text import bert_states

TEXTS = ["a red fox", "", "very old owl, rather hungry and wild"]


def test_vectors_and_summaries_follow_the_formulas(bert):
    encoder = PretrainedEncoder(bert)
    states = [bert_states(bert, text) for text in TEXTS]
    np.testing.assert_allclose(encoder.embed(TEXTS), [s[-1].mean(0) for s in states], atol=1e-5)

    def summary(middle, last):
        opening = np.average(middle[1:], 0, 0.5 ** np.arange(len(middle) - 1))
        return [last.mean(0), middle.mean(0), opening]

    centred = np.array([summary(*s) for s in states])
    centred -= centred.mean(0)
    scaled = (centred / np.sqrt((centred**2).sum(2, keepdims=True).mean(0))).reshape(3, -1)
    found = encoder.adapt(TEXTS).astype(float)
    np.testing.assert_allclose(found @ found.T, scaled @ scaled.T, atol=1e-2)
    np.testing.assert_allclose(encoder.prepare(TEXTS[::-1]), found[::-1], atol=2e-3)
    long, longer = encoder.embed(["owl " * 18, "owl " * 18 + "fox " * 10**6])
    np.testing.assert_allclose(long, longer, atol=1e-6)


def test_minilm_equals_the_reference(minilm):
    texts = ["Café au lait, naïvely served in Zürich", "北京是中国的首都", "a " * 60, ""]
    found = PretrainedEncoder("sentence-transformers/all-MiniLM-L6-v2").embed(texts)
    means = np.array([bert_states(minilm, text)[-1].mean(0) for text in texts])
    np.testing.assert_allclose(found, means / np.linalg.norm(means, axis=1)[:, None], atol=1e-5)
    # From sentence-transformers itself, on PyTorch.
    np.testing.assert_allclose(found[0, :4], [0.022822, 0.022503, 0.022417, 0.023923], atol=1e-5)


def test_what_is_missing_is_named(bert, tmp_path, monkeypatch):
    def refuse(*args, **kwargs):
        raise ConnectionError("no route")

    monkeypatch.setattr("huggingface_hub.snapshot_download", refuse)
    with pytest.raises(OSError, match=r'"ours/model".*no route\nCheck the name.*give a folder'):
        PretrainedEncoder("ours/model")
    with pytest.raises(FileNotFoundError, match="no such folder"):
        PretrainedEncoder("./private/model")
    with pytest.raises(FileNotFoundError, match=r"must hold config\.json"):
        PretrainedEncoder(tmp_path)
    with pytest.raises(ValueError, match="has 2 layers"):
        PretrainedEncoder(bert, fine_tune=3)

    shutil.copytree(bert, tmp_path, dirs_exist_ok=True)
    (tmp_path / "vocab.txt").unlink()
    with pytest.raises(FileNotFoundError, match="lacks the tokenizer's files"):
        PretrainedEncoder(tmp_path)
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "mpnet"}))
    with pytest.raises(ValueError, match=r"of a type in.*Received: mpnet"):
        PretrainedEncoder(tmp_path)
    monkeypatch.setitem(sys.modules, "keras_hub", None)
    with pytest.raises(ImportError, match=r'pip install "kgkeras\[text\]"'):
        PretrainedEncoder(bert)
