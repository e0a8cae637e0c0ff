"""NetworkX graphs as tables."""

import sys
from typing import Any

import pandas as pd

from kgkeras.data.columns import named_roles
from kgkeras.errors import report


def is_network(source: Any) -> bool:
    return "networkx" in sys.modules and isinstance(source, sys.modules["networkx"].Graph)


def edge_table(network: Any, relation_is_named: bool) -> pd.DataFrame:
    """Gives `head`, `tail` and the edges' attributes. An undirected edge runs both ways."""
    import networkx

    if alone := networkx.number_of_isolates(network):
        report(f"{alone:,} nodes of the NetworkX graph have no edge, and are left out.")
    directed = network.to_directed(as_view=True)
    key = "key" if network.is_multigraph() else None
    frame = networkx.to_pandas_edgelist(directed, "head", "tail", dtype=object, edge_key=key)
    if relation_is_named or not len(frame) or named_roles(list(frame))[1] is not None:
        return frame
    texts = [c for c in frame.columns[2:] if pd.api.types.infer_dtype(frame[c]) == "string"]
    if len(texts) != 1:
        raise ValueError(
            "The edges of the NetworkX graph need an attribute named `relation`, or "
            f'columns=("head", NAME, "tail"). They have {list(frame.columns[2:])}.'
        )
    return frame.assign(relation=frame[texts[0]])


def node_table(network: Any) -> pd.DataFrame:
    """Gives `node` and the nodes' attributes."""
    rows = [{"node": node, **attributes} for node, attributes in network.nodes(data=True)]
    return pd.DataFrame(rows, dtype=object)
