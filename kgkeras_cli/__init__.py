"""The `kgkeras` command.

It stands beside the library because `import kgkeras` has to import Keras, to register its
classes for loading. Here `--help` and usage errors need not wait for that.
"""
