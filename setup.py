import re
from pathlib import Path

from setuptools import find_packages, setup

HERE = Path(__file__).parent
VERSION = re.findall(r'__version__ = "(.+)"', (HERE / "kgkeras/__init__.py").read_text("utf-8"))[0]

USER_EXTRAS = {
    "distributed": ["jax>=0.10.2", "orbax-checkpoint>=0.12.13"],
    "jax": ["jax>=0.10.2"],
    "plots": ["matplotlib>=3.9"],
    "rdf": ["pyoxigraph>=0.5.14"],
    "search": ["faiss-cpu>=1.16"],
    # keras-hub 0.32.0 cannot be imported under Keras 3.16.
    "text": ["tensorflow-text>=2.22", "transformers>=5.27", "keras-hub>=0.32", "keras<3.16"],
}
ALL = [requirement for extra in USER_EXTRAS.values() for requirement in extra]
DEV = [
    "gensim",
    "hypothesis",
    "keras-tuner>=1.4.8",
    "mkdocs<2",
    "mkdocs-material",
    "mkdocstrings[python]",
    "mypy",
    "networkx",
    "openpyxl",
    "pytest",
    "pytest-xdist",
    "ruff",
]

setup(
    name="kgkeras",
    version=VERSION,
    description="Knowledge-graph embeddings for Keras 3: missing links through model.fit",
    long_description=(HERE / "README.md").read_text("utf-8"),
    long_description_content_type="text/markdown",
    license="MIT",
    license_files=["LICENSE", "kgkeras/datasets/sample/LICENSE"],
    python_requires=">=3.11",
    packages=find_packages(include=["kgkeras", "kgkeras.*", "kgkeras_cli"]),
    package_data={"kgkeras": ["py.typed"], "kgkeras.datasets": ["sample/*"]},
    install_requires=[
        "keras>=3.15.1,<4",
        "tensorflow>=2.22.1",
        "tensorboard>=2.22",
        "numpy>=2.0.2",
        "pandas>=2.2.3",
        "pyarrow>=17",
        "scikit-learn>=1.6",
        "scipy>=1.14",
        "skops>=0.16",
        "h5py>=3.14",
        "psutil>=7",
        "tqdm>=4.67",
        "filelock>=3.16",
        "pooch>=1.9",
        "python-calamine>=0.12",
        "tabulate[widechars]>=0.9",
        "xlsxwriter>=3.2",
    ],
    extras_require={**USER_EXTRAS, "all": ALL, "dev": ALL + DEV},
    entry_points={"console_scripts": ["kgkeras = kgkeras_cli.main:main"]},
)
