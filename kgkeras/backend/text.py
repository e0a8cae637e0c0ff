"""Cutting texts into words with tensorflow-text, which needs TensorFlow under either back end."""

from collections.abc import Iterator, Sequence

from kgkeras.errors import import_extra

_TEXTS_AT_ONCE = 4096
# These scripts put no spaces between words. tensorflow-text itself sets Chinese characters apart.
_UNSPACED = r"([\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]\p{M}*)"


def split_words(texts: Sequence[str]) -> Iterator[list[str]]:
    """Yields each text's words and punctuation marks, in lower case and without accents."""
    import_extra("tensorflow_text", "text")
    import tensorflow as tf
    from tensorflow_text.python.ops.bert_tokenizer import BasicTokenizer

    tokenizer = BasicTokenizer(lower_case=True)
    for start in range(0, len(texts), _TEXTS_AT_ONCE):
        with tf.device("CPU"):
            spaced = tf.strings.regex_replace(
                list(texts[start : start + _TEXTS_AT_ONCE]), _UNSPACED, r" \1 "
            )
            rows = tokenizer.tokenize(spaced).to_list()
        yield from ([word.decode() for word in row] for row in rows)
