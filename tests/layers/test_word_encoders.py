import gzip
import sys

import keras
import numpy as np
import pytest
from keras import ops
from scipy.special import expit

import kgkeras as kg
from kgkeras.layers import BagOfWordsEncoder, ConvEncoder, DescriptionEncoder, WordEncoder

TEXTS = ["The red fox, the old owl and a very wild frog.", "owl", "a Red carp"]


def adapted(encoder, texts=TEXTS):
    ids = encoder.adapt(texts)
    rng = np.random.default_rng(1)
    encoder.set_weights([rng.normal(0, 0.5, w.shape) for w in encoder.get_weights()])
    return ids, [np.asarray(encoder.word_table)[row[row > 0]] for row in ids]


def convolve(x, layer, window):
    kernel, bias = layer.get_weights()
    x = np.pad(x, [((window - 1) // 2, window // 2), (0, 0)])
    return np.tanh([x[i : i + window].ravel() @ kernel + bias for i in range(len(x) - window + 1)])


def pool(x, size):
    return np.array([x[i : i + size].max(axis=0) for i in range(0, len(x), size)])


def gru(x, layer):
    kernel, recurrent, bias = layer.get_weights()
    states = [np.zeros(len(recurrent))]
    for step in x:
        new, old = (
            np.split(step @ kernel + bias[0], 3),
            np.split(states[-1] @ recurrent + bias[1], 3),
        )
        keep, reset = expit(new[0] + old[0]), expit(new[1] + old[1])
        states.append(keep * states[-1] + (1 - keep) * np.tanh(new[2] + reset * old[2]))
    return np.array(states[1:])


def test_the_bag_of_words_is_the_mean():
    ids, words = adapted(encoder := BagOfWordsEncoder(word_dim=5))
    np.testing.assert_allclose(encoder(ids), [x.mean(axis=0) for x in words], atol=1e-5)


@pytest.mark.parametrize("window", [2, 3])
def test_the_cnn_follows_its_formula(window):
    ids, words = adapted(e := ConvEncoder(6, window, word_dim=5))
    expected = [convolve(pool(convolve(x, e.first, window), 4), e.second, window) for x in words]
    np.testing.assert_allclose(e(ids), [x.mean(axis=0) for x in expected], atol=1e-5)


@pytest.mark.parametrize("options", [{}, {"attention": True}, {"max_length": 200}])
def test_the_rnn_follows_its_formula(options):
    ids, words = adapted(e := DescriptionEncoder(units=6, word_dim=5, **options))
    expected = [gru(pool(convolve(x, e.convolution, 2), 3), e.rnn) for x in words]
    if e.attention:
        for states, mask, wanted in zip(*map(np.asarray, e(ids)), expected, strict=True):
            np.testing.assert_allclose(states[mask], wanted, atol=1e-5)
    else:
        np.testing.assert_allclose(e(ids), [x.mean(axis=0) for x in expected], atol=1e-5)


def test_words_in_many_scripts():
    texts = ["Café,\xa0CAFE!", "北京是首都", "مَدِينَة في مصر", "みやこ", " \x00 "]
    assert list(BagOfWordsEncoder().words_of(texts)) == [
        ["cafe", ",", "cafe", "!"],
        list("北京是首都"),
        ["مدينة", "في", "مصر"],
        list("みやこ"),
        [],
    ]


@pytest.mark.parametrize("kind", [BagOfWordsEncoder, ConvEncoder, DescriptionEncoder])
def test_empty_unknown_and_long_texts(kind):
    encoder = kind(max_length=5, max_words=3)
    encoder.adapt(TEXTS)
    assert encoder.vocabulary == ("red", "the", ",")
    ids = encoder.prepare(["", "zebra quagga", "red " * 10**6, "red " * 5 + "the"])
    vectors = np.asarray(encoder(ids))
    assert ids.shape == (4, 5)
    assert np.isfinite(vectors).all()
    np.testing.assert_allclose(vectors[2], vectors[3], atol=1e-6)
    with pytest.raises(ValueError, match="512 at most"):
        kind(max_length=513)


@pytest.mark.parametrize(
    ("encode", "message"),
    [
        (lambda words, mask: ops.sum(words + 1, axis=1), "however much padding"),
        (lambda words, mask: words, "one vector per text"),
        (lambda words, mask: words[:, 0] / ops.cast(mask[:, :1], "float32"), "empty text"),
    ],
)
def test_a_faulty_encoder_is_refused(encode, message):
    with pytest.raises(ValueError, match=message):
        type("Own", (WordEncoder,), {"encode": staticmethod(encode)})().adapt(TEXTS)


def test_the_seed_chooses_the_first_weights():
    def weights(seed):
        keras.utils.set_random_seed(np.random.default_rng().integers(1000).item())
        (encoder := DescriptionEncoder()).adapt(TEXTS, seed)
        return np.concatenate([w.ravel() for w in encoder.get_weights()])

    assert np.array_equal(weights(1), weights(1))
    assert not np.array_equal(weights(1), weights(2))


ROWS = {"Red": [9, 9], "red": [1, 2], "OWL": [-3, 0.5], "zebra": [4, 4]}
LINES = "".join(f"{word} {a} {b} \n" for word, (a, b) in ROWS.items()).encode()
BINARY = b"".join(w.encode() + b" " + np.float32(v).tobytes() + b"\n" for w, v in ROWS.items())


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("w.vec", b"4 2\n" + LINES),
        ("glove.txt", LINES + b". . . 0.5 0.5\n"),
        ("w.txt", b"\xef\xbb\xbf4 2\r\n\r\n" + LINES.replace(b" ", b"\t")),
        ("w.bin", b"4 2\n" + BINARY),
        ("w.bin.gz", gzip.compress(b"4 2\n" + BINARY, mtime=0)),
    ],
    ids=range(5),
)
def test_words_start_from_a_file(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    encoder = BagOfWordsEncoder(word_vectors=tmp_path / name)
    with pytest.warns(kg.errors.DataWarning, match="11 of 13 words have no vector"):
        encoder.adapt(TEXTS)
    found = np.asarray(encoder(encoder.prepare(["red", "owl"])))
    np.testing.assert_allclose(found / found[0, 0], [[1, 2], [-3, 0.5]], rtol=1e-5)
    assert str(tmp_path) not in str(encoder.get_config())


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("w.vec", b"9 2\n" + LINES, "announces 9 words and ends after 4"),
        ("w.vec", LINES + b"fox 1\n", "line 5 has 1 numbers, not 2"),
        ("w.vec", b"fox nan 1\n", "not finite"),
        ("w.vec", b"zebra 1 2\n", "a vector for no word"),
        ("w.vec", b"4 2\n" + BINARY, "ends in .bin"),
        ("w.bin", b"4 2\n" + BINARY[:-5], "cut short"),
    ],
    ids=range(6),
)
def test_a_bad_file_of_vectors(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ValueError, match=message):
        BagOfWordsEncoder(word_vectors=tmp_path / name).adapt(TEXTS)


def test_words_start_from_a_pretrained_model(bert):
    from safetensors.numpy import load_file

    (encoder := BagOfWordsEncoder(word_vectors=bert)).adapt(["red green"])
    table = load_file(bert / "model.safetensors")["embeddings.word_embeddings.weight"]
    ratios = np.asarray(encoder(encoder.prepare(["red", "green"]))) / table[5:7]
    np.testing.assert_allclose(ratios, ratios[0, 0], rtol=1e-4)


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "tensorflow_text", None)
    with pytest.raises(ImportError, match=r'pip install "kgkeras\[text\]"'):
        BagOfWordsEncoder().adapt(TEXTS)
