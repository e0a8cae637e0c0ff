"""The training step that touches only the rows of its batch, and what feeds it."""
