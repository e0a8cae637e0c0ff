"""Against a server of the test's own, on loopback."""

import gzip
import hashlib
import io
import tarfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

import kgkeras as kg
from kgkeras.datasets.catalog import CATALOG, Entry

FILES = {"train.txt": b"a\tr\tb\nb\tr\tc\n", "valid.txt": b"a\tr\tc\n", "test.txt": b"c\tr\ta\n"}
MD5 = " ".join(hashlib.md5(content).hexdigest() for content in FILES.values())


@pytest.fixture
def server(tmp_path, monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            content = served.files.get(self.path[1:], b"")
            self.send_response(200 if content else 404)
            self.send_header("Content-Length", str(len(content) + served.missing))
            self.end_headers()
            self.wfile.write(content)

    monkeypatch.setenv("KGKERAS_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as served:
        served.files, served.missing = dict(FILES), 0
        served.url = f"http://127.0.0.1:{served.server_port}/"
        threading.Thread(target=served.serve_forever, args=(0.01,)).start()
        yield served
        served.shutdown()


def zipped(files):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, data in files.items():
            archive.writestr(f"../set/{name}", data)
    return content.getvalue()


@pytest.fixture(params=["files", "zip", "tar"])
def offered(request, server, monkeypatch):
    with tarfile.open(fileobj=(tar := io.BytesIO()), mode="w:gz") as archive:
        for name, data in {**FILES, "._train.txt": b"a Mac's leavings"}.items():
            (member := tarfile.TarInfo(f"./{name}")).size = len(data)
            archive.addfile(member, io.BytesIO(data))
    server.files |= {"zip": zipped(FILES), "tar": tar.getvalue()}
    entries = {
        "files": Entry(server.url, MD5),
        "zip": Entry(f"{server.url}zip", MD5),
        "tar": Entry(f"{server.url}tar", sha256=hashlib.sha256(tar.getvalue()).hexdigest()),
    }
    monkeypatch.setitem(CATALOG, "toy-1", entries[request.param])
    return server


def test_a_set_is_downloaded_once(offered, run, capsys):
    assert list(kg.datasets.load("Toy1").test) == [("c", "r", "a")]
    assert "100%" in capsys.readouterr().err
    offered.files.clear()
    assert run("inspect", "toy-1")["splits"] == {"train": 2, "valid": 1, "test": 1}


@pytest.mark.parametrize("fault", ["cut", "wrong", "absent"])
def test_a_bad_download_leaves_nothing(offered, tmp_path, fault):
    good = offered.files
    wrong = {
        "valid.txt": b"x\tr\ty\n",
        "tar": b"<html>",
        "zip": zipped({**FILES, "test.txt": b"x"}),
    }
    offered.files = {"cut": good, "wrong": good | wrong, "absent": {}}[fault]
    offered.missing = 9 * (fault == "cut")
    with pytest.raises(OSError, match="toy-1 could not be downloaded"):
        kg.datasets.load("toy-1")
    assert not list((tmp_path / "cache").iterdir())
    offered.files, offered.missing = good, 0
    assert len(kg.datasets.load("toy-1").train) == 2


def test_with_no_network_the_files_can_be_put_in_place(server, tmp_path, monkeypatch, refusal):
    monkeypatch.setitem(CATALOG, "toy-1", Entry(server.url, MD5))
    server.shutdown()
    server.server_close()
    assert f"test.txt in {tmp_path / 'cache/toy-1'}." in refusal("inspect", "toy-1")
    (folder := tmp_path / "cache/toy-1").mkdir()
    (folder / "train.txt").write_bytes(FILES["train.txt"])
    assert len(kg.datasets.load("toy-1").train) == 2


@pytest.mark.filterwarnings("ignore::kgkeras.errors.DataWarning")
@pytest.mark.parametrize(("name", "facts"), [("codex-s", 1828), ("wn18", 5000), ("wn11", 10_462)])
def test_the_published_checksums_fit_the_published_files(data, server, monkeypatch, name, facts):
    def published(split):
        path = data / name / f"{split}{'_labelled' * (name == 'wn11' and split != 'train')}.tsv.gz"
        return gzip.decompress(path.read_bytes()).replace(b"\t0\n", b"\t-1\n")

    files = {"train.txt": "train", "dev.txt": "valid", "test.txt": "test"}
    server.files["zip"] = zipped({file: published(split) for file, split in files.items()})
    monkeypatch.setitem(CATALOG, name, CATALOG[name]._replace(url=f"{server.url}zip"))
    assert len(kg.datasets.load(name).test) == facts
