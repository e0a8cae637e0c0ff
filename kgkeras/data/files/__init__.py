"""One module for each kind of file. `kgkeras.data.sources` chooses among them."""
