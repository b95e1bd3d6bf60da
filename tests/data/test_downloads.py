import hashlib
import io
import random
import tarfile
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

from legal_nlp.data import transfer
from legal_nlp.data.downloads import DATA_SETS, DataSet, Download, fetch, locate
from legal_nlp.errors import UnavailableError, UserError
from legal_nlp.files import sha256

BODY = b"hello\n"
SHA256 = f"sha256:{hashlib.sha256(BODY).hexdigest()}"
CHUNK = 2**16
LARGE = random.Random(0).randbytes(8 * CHUNK)
LARGE_SHA256 = f"sha256:{hashlib.sha256(LARGE).hexdigest()}"
BLOB = "git:ce013625030ba8dba906f756967f9e9ca394464a"  # from `git hash-object`


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        self.server.ranges.append(self.headers["Range"])
        start = int((self.headers["Range"] or "bytes=0-")[6:-1]) if self.path != "/no-ranges" else 0
        first = self.server.asked.count(self.path) == 1
        body = {"/changed": BODY.upper(), "/large": LARGE, "/no-ranges": LARGE}.get(self.path, BODY)[start:]
        status = {"/gone": 404, "/down": 503, "/busy": 429 if first else 200}.get(self.path, 206 if start else 200)
        self.send_response(416 if start and not body else status)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Retry-After", "7")
        self.end_headers()
        self.wfile.write(body[: self.server.cuts.pop(0)] if self.server.cuts else body)

    def log_message(self, *_):
        pass


@pytest.fixture
def waits(monkeypatch):
    seconds = []
    monkeypatch.setattr(transfer, "time", SimpleNamespace(sleep=seconds.append))
    return seconds


@pytest.fixture
def server(waits):
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.ranges, server.cuts = [], [], []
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


@pytest.mark.parametrize(("address", "message"), [("changed", "pinned file"), ("gone", "404"), ("down", "503")])
def test_a_bad_download_leaves_nothing(server, tmp_path, address, message):
    with pytest.raises(UserError, match=message):
        get(server, tmp_path, address)
    assert not list((tmp_path / "set").iterdir())


def test_only_a_temporary_failure_is_tried_again_and_after_the_wait_that_it_asks_for(server, tmp_path, waits):
    with pytest.raises(UserError):
        get(server, tmp_path, "gone")
    assert get(server, tmp_path, "busy")[0].read_bytes() == BODY
    assert (server.asked, waits) == (["/gone", "/busy", "/busy"], [7])


def test_a_download_that_is_cut_again_and_again_goes_on_while_it_gets_further(server, tmp_path):
    server.cuts = [CHUNK] * 6
    assert get(server, tmp_path, "large", LARGE_SHA256)[0].read_bytes() == LARGE
    assert server.ranges == [None, *(f"bytes={number * CHUNK}-" for number in range(1, 7))]


def test_a_server_that_ignores_ranges_sends_the_whole_file_again(server, tmp_path):
    server.cuts = [CHUNK]
    assert get(server, tmp_path, "no-ranges", LARGE_SHA256)[0].read_bytes() == LARGE


def test_the_next_command_resumes_what_one_gave_up_on(server, tmp_path, waits):
    server.cuts = [CHUNK, 0, 0, 0]
    with pytest.raises(UserError, match="Try again"):
        get(server, tmp_path, "large", LARGE_SHA256)
    assert (waits, (tmp_path / "set/file.json").exists()) == ([1, 2, 4], False)
    assert get(server, tmp_path, "large", LARGE_SHA256)[0].read_bytes() == LARGE
    assert server.ranges[-1] == f"bytes={CHUNK}-"
    assert [path.name for path in (tmp_path / "set").iterdir()] == ["file.json"]


@pytest.mark.parametrize("left", [BODY, b"xy", BODY * 2], ids=["whole", "wrong", "too long"])
def test_whatever_was_left_behind_the_result_is_the_pinned_file(server, tmp_path, left):
    (tmp_path / "set").mkdir()
    (tmp_path / "set/.file.json.part").write_bytes(left)
    assert get(server, tmp_path, "file")[0].read_bytes() == BODY


def test_every_file_is_tried_and_each_failure_is_named(server, tmp_path):
    names = ["gone", "file", "changed"]
    downloads = tuple(Download(name, f"http://127.0.0.1:{server.server_port}/{name}", SHA256) for name in names)
    with pytest.raises(UserError, match=r"(?s)2 of the 3.*/gone.*/changed.*--mirror"):
        fetch("set", tmp_path, {"set": DataSet("Fictional.", downloads)})
    assert [(tmp_path / name).exists() for name in names] == [False, True, False]


@pytest.mark.parametrize(
    ("mirror", "asked"), [("copy/", "/copy/set/file.json"), ("{url}", "/https://example.invalid/a")]
)
def test_a_mirror_is_asked_in_place_of_the_original(server, tmp_path, mirror, asked):
    sets = {"set": DataSet("Fictional.", (Download("set/file.json", "https://example.invalid/a", SHA256),))}
    with pytest.raises(UserError, match="no web address"):
        fetch("set", tmp_path, sets, mirror)
    assert fetch("set", tmp_path, sets, f"http://127.0.0.1:{server.server_port}/{mirror}")[0].read_bytes() == BODY
    assert server.asked == [asked]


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
