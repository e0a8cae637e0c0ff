"""Silences TensorFlow's start-up lines, if this is imported before it. A user's own values win."""

import os

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
# Nothing else stops its notice about oneDNN, whose operations XLA does not use.
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")
