"""The benchmark sets that can be downloaded: where they are, and what their files must be."""

from typing import NamedTuple


class Entry(NamedTuple):
    """An archive, or the address of a folder, with a file for each split.

    Attributes:
        md5: those of the train, valid and test files, where they are published.
        sha256: that of the archive, where it is known.
    """

    url: str
    md5: str = ""
    sha256: str | None = None


_CODEX = "https://raw.githubusercontent.com/tsafavi/codex/master/data/triples"
_CONVE = "https://github.com/TimDettmers/ConvE/raw/master"
_FIGSHARE = "https://ndownloader.figshare.com/files"

CATALOG = {
    "codex-s": Entry(
        f"{_CODEX}/codex-s/",
        "a212b97540f1b161b1d3bc3c64844783 52f6c4eb8ccd99d411196bc0bdb32378 "
        "3b579e19cc094b3c6dc2b7c57df372c6",
    ),
    "codex-m": Entry(
        f"{_CODEX}/codex-m/",
        "d507616dd7b9f6ddbacf83766efaa1dd 0fd5e85f41e0ba3ef6c10093cbe2a435 "
        "7186374c5ca7075d268ccf316927041d",
    ),
    "fb13": Entry(
        f"{_FIGSHARE}/66192218",
        "9099ebcd85ab3ce723cfaaf34f74dceb c4ef7b244baa436a97c2a5e57d4ba7ed "
        "f9af2eac7c5a86996c909bdffd295528",
    ),
    "fb15k": Entry(
        f"{_FIGSHARE}/66192239",
        "5a87195e68d7797af00e137a7f6929f2 275835062bb86a86477a3c402d20b814 "
        "71098693b0efcfb8ac6cd61cf3a3b505",
    ),
    "fb15k-237": Entry(
        f"{_CONVE}/FB15k-237.tar.gz",
        "c05b87b9ac00f41901e016a2092d7837 6a94efd530e5f43fcf84f50bc6d37b69 "
        "f5bdf63db39f455dec0ed259bb6f8628",
        "311df7930f842a02979eaa7a802484a6afe62303c07f915f1e6edbc30cbe05e8",
    ),
    "kinships": Entry(
        f"{_CONVE}/kinship.tar.gz",
        sha256="a3cb9ca67213eb38133aebc12901195e283d844ebd59f1a6cbf2d4fa12ced4e6",
    ),
    "nations": Entry(
        f"{_CONVE}/nations.tar.gz",
        sha256="feb3e3e027103089934ea7dfb67d2048d8a43e65d6757a86f2e037acb66f640b",
    ),
    "umls": Entry(
        f"{_CONVE}/umls.tar.gz",
        sha256="26223aa91f0ec8db2324e0f489b9a4425e04d1d0df72ce5cfd62af4b91aee6fd",
    ),
    "wn11": Entry(
        f"{_FIGSHARE}/66192215",
        "2429c672c89e33ad4fa8e1a3ade416e4 87bf86e225e79294a2524089614b96aa "
        "24113b464f8042c339e3e6833c1cebdf",
    ),
    "wn18": Entry(
        f"{_FIGSHARE}/66192227",
        "7d68324d293837ac165c3441a6c8b0eb f4f66fec0ca83b5ebe7ad7003404e61d "
        "b035247a8916c7ec3443fa949e1ff02c",
    ),
    "wn18rr": Entry(
        f"{_CONVE}/WN18RR.tar.gz",
        "35e81af3ae233327c52a87f23b30ad3c 74a2ee9eca9a8d31f1a7d4d95b5e0887 "
        "2b45ba1ba436b9d4ff27f1d3511224c9",
        "1eb9152f804c140d163462c0d49f65e5a0b30ab5fbb375c5e3353c11a6249060",
    ),
}
