"""Encoders: layers that turn a text into a vector."""
