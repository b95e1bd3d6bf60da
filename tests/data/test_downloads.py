import hashlib
import io
import tarfile
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from legal_nlp.data.downloads import DATA_SETS, DataSet, Download, fetch, locate
from legal_nlp.errors import UnavailableError, UserError
from legal_nlp.files import sha256

BODY = b"hello\n"
SHA256 = f"sha256:{hashlib.sha256(BODY).hexdigest()}"
BLOB = "git:ce013625030ba8dba906f756967f9e9ca394464a"  # from `git hash-object`


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        self.send_response(404 if self.path == "/gone" else 200)
        self.send_header("Content-Length", str(len(BODY)))
        self.end_headers()
        self.wfile.write({"/changed": BODY.upper(), "/cut": BODY[:2]}.get(self.path, BODY))

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked = []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def get(server, root, address, checksum=SHA256):
    download = Download("set/file.json", f"http://127.0.0.1:{server.server_port}/{address}", checksum)
    return fetch("set", root, {"set": DataSet("Fictional.", (download,))})


@pytest.mark.parametrize("checksum", [SHA256, BLOB])
def test_a_file_is_downloaded_once_with_progress(server, tmp_path, checksum, capsys):
    for _ in range(2):
        assert [path.read_bytes() for path in get(server, tmp_path, "file", checksum)] == [BODY]
    assert server.asked == ["/file"]
    assert "100%" in capsys.readouterr().err


@pytest.mark.parametrize(("address", "message"), [("changed", "pinned file"), ("gone", "404"), ("cut", "Try again")])
def test_a_bad_download_leaves_nothing(server, tmp_path, address, message):
    with pytest.raises(UserError, match=message):
        get(server, tmp_path, address)
    assert not list((tmp_path / "set").iterdir())


def test_a_users_own_file_is_never_overwritten(server, tmp_path):
    (path,) = get(server, tmp_path, "file")
    path.write_text("edited")
    with pytest.raises(UserError, match="Move it away"):
        get(server, tmp_path, "file")
    assert path.read_text() == "edited"


def test_the_first_stages_summaries_are_read_on_arrival_and_kept_only_if_labelled(
    server, tmp_path, monkeypatch, caplog
):
    def arrive(body):
        monkeypatch.setitem(globals(), "BODY", body.encode())
        (real,), url = DATA_SETS["sfzy-small"].downloads, f"http://127.0.0.1:{server.server_port}/file"
        served = replace(real, url=url, checksum=f"sha256:{hashlib.sha256(BODY).hexdigest()}")
        return fetch("set", tmp_path, {"set": DataSet("Fictional.", (served,))})

    for useless in ("version 1 of a pointer to a large file", '{"id": "1", "text": [{"sentence": "甲欠款。"}]}'):
        with pytest.raises(UnavailableError, match=r"of no use.*\nsfzy/sfzy_small\.json"):
            arrive(useless)
        assert not list((tmp_path / "sfzy").iterdir())
    caplog.set_level("INFO")
    assert arrive('{"id": "1", "text": [{"sentence": "甲欠款。"}], "summary": "欠款"}')[0].is_file()
    assert "has 1 labelled records" in caplog.text


def test_a_set_with_no_address_says_how_to_get_it(tmp_path):
    with pytest.raises(UnavailableError, match=r"no public address\. Ask the organisers"):
        fetch("sfzy-full", tmp_path)


def test_a_missing_file_names_the_command_that_fetches_it(tmp_path):
    with pytest.raises(UnavailableError, match="legal-nlp data fetch cjrc-train"):
        locate(tmp_path, "cjrc/big_train_data.json")


@pytest.mark.real_data
@pytest.mark.parametrize(
    "download",
    [d for data in DATA_SETS.values() for d in data.downloads if d.checksum.startswith("sha256")],
    ids=lambda download: download.path,
)
def test_the_pins_are_those_of_the_real_files(real_file, download):
    assert f"sha256:{sha256(real_file(download.path))}" == download.checksum


def test_members_of_a_tar_file_are_unpacked_beside_it(tmp_path):
    with tarfile.open(tmp_path / "set.tar.gz", "w:gz") as tar:
        for name in ("inner/dev.json", "inner/other.json"):
            entry = tarfile.TarInfo(name)
            entry.size = len(BODY)
            tar.addfile(entry, io.BytesIO(BODY))
    checksum = f"md5:{hashlib.md5((tmp_path / 'set.tar.gz').read_bytes()).hexdigest()}"
    download = Download("set.tar.gz", "http://127.0.0.1:9/unused", checksum, ("inner/dev.json",))
    assert fetch("set", tmp_path, {"set": DataSet("Fictional.", (download,))}) == [tmp_path / "dev.json"]
    assert (tmp_path / "dev.json").read_bytes() == BODY
