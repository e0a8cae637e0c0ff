"""Reads one file, and prints the seconds, the megabytes that it took, and the facts."""

import json
import sys

import networkx
import pandas as pd
from stages import found, gigabytes, stage

import kgkeras as kg

path, form = sys.argv[1:]
source = pd.read_parquet(path) if form in ("DataFrame", "NetworkX") else path
if form == "NetworkX":
    source = networkx.from_pandas_edgelist(source, "head", "tail", True, networkx.MultiDiGraph)
before = gigabytes("VmRSS")
with stage("read"):
    graph = kg.read_triples(source)
seconds, peak = found["read"]
print(json.dumps([seconds, 1000 * (peak - before), len(graph)]))
