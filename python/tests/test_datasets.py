import hashlib
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from labelrank import datasets

CONTENT = b"A1,A2,L1,L2\n0.1,5,1,2\n0.7,6,2,1\n"


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """A local server of an empty folder, which every download of the test goes to."""
    served = tmp_path / "served"
    served.mkdir()
    handler = partial(SimpleHTTPRequestHandler, directory=served)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("LABELRANK_MIRROR", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield served
        server.shutdown()


@pytest.fixture
def toy(mirror, tmp_path, monkeypatch):
    """Makes `toy` the only data set, and gives the file that is served."""
    registry = tmp_path / "registry"
    registry.write_text(f"toy.csv {hashlib.sha256(CONTENT).hexdigest()}\n")
    monkeypatch.setattr(datasets, "_REGISTRY", registry)
    (mirror / "toy.csv").write_bytes(CONTENT)
    return mirror / "toy.csv"


def test_a_set_is_downloaded_once_and_split_into_features_and_ranks(toy, tmp_path):
    datasets.fetch("toy", folder=tmp_path / "cache")
    toy.unlink()
    X, Y = datasets.load("toy", folder=tmp_path / "cache")
    assert X.to_dict("list") == {"A1": [0.1, 0.7], "A2": [5, 6]}
    assert Y.to_dict("list") == {"L1": [1, 2], "L2": [2, 1]}


def test_the_script_replaces_a_damaged_copy(toy, tmp_path):
    (tmp_path / "toy.csv").write_bytes(CONTENT[:-4])
    assert datasets._main([str(tmp_path)]) == 0
    assert (tmp_path / "toy.csv").read_bytes() == CONTENT


def test_the_script_keeps_no_file_that_fails_its_pinned_checksum(mirror, tmp_path):
    for name in datasets.names()[1:]:
        (mirror / f"{name}.csv").write_bytes(CONTENT)
    line = [sys.executable, "-m", "labelrank.datasets", tmp_path / "sets"]
    done = subprocess.run(line, capture_output=True, text=True, timeout=60)
    assert done.returncode == 1
    assert (done.stderr.count("SHA256 hash"), done.stderr.count("404 Client Error")) == (20, 1)
    assert list((tmp_path / "sets").iterdir()) == []


def test_an_unknown_name_lists_the_known_ones(mirror):
    with pytest.raises(ValueError, match="known: authorship, bodyfat"):
        datasets.load("sushi")


def test_a_folder_is_a_mirror_too(toy, tmp_path):
    assert (
        datasets.fetch("toy", folder=tmp_path / "cache", mirror=str(toy.parent)).read_bytes()
        == CONTENT
    )
