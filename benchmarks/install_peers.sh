#!/usr/bin/env bash
# Gives DGL-KE and PyKEEN an environment each. DGL-KE needs Python 3.8, hence micromamba.
set -euo pipefail
peers=${1:-$(dirname "$0")/.peers}

micromamba create --yes --prefix "$peers/dglke" --channel conda-forge python=3.8 pip
"$peers/dglke/bin/pip" install torch==1.5.1 dgl==0.4.3.post2 dglke==0.1.2 'numpy<1.20'

python3 -m venv "$peers/pykeen"
"$peers/pykeen/bin/pip" install torch==2.13.0 pykeen==1.11.1
