import hashlib
import os
import time
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from legal_nlp import files
from legal_nlp.data.demo import cjrc as demo
from legal_nlp.errors import UserError
from legal_nlp.files import check_format, check_output, read_text, replacing, write_text

ENCODINGS = ["utf-8", "utf-8-sig", "gbk", "gb18030", "utf-16"]


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize(
    "text",
    ['{"answer": "是"}', '[{"id": 1, "answer": "YES"}]', '{"text": "××××年×月××日，张×1、李××、王×"}'],
)
def test_short_and_masked_texts_read_alike_in_every_encoding(tmp_path, text, encoding):
    (tmp_path / "file").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "file") == text


@given(st.sampled_from(demo.judgments("train", 40)), st.integers(8, 200), st.sampled_from(ENCODINGS))
def test_judgments_read_alike_in_every_encoding(tmp_path_factory, judgment, length, encoding):
    path, text = tmp_path_factory.getbasetemp() / "judgment", f'{{"context": "{judgment.text[:length]}"}}'
    path.write_bytes(text.encode(encoding))
    assert read_text(path) == text


@pytest.mark.parametrize("text", ["被告为何拒绝还款？", "陆某为何不还款？", "磊xx"])
def test_a_short_gbk_text_is_not_taken_for_big5(text):
    assert files.to_text(text.encode("gbk"), "a") == text


@pytest.mark.parametrize("text", ["被告為何不還款？", "利息如何計算？", "原告請求什麼？"])
def test_a_short_big5_text_is_not_taken_for_gbk(text):
    assert files.to_text(text.encode("big5"), "a") == text


def test_bytes_that_are_ambiguous_are_said_to_be():
    with pytest.raises(UserError, match="GBK or Big5"):
        files.to_text("为何".encode("gbk"), "a")


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
@pytest.mark.parametrize("mode", [0o600, 0o440, 0o664])
def test_a_rewritten_file_keeps_its_permissions_and_is_never_more_open(tmp_path, mode):
    write_text(path := tmp_path / "file", "old")
    path.chmod(mode)
    with replacing(path) as scratch:
        scratch.write_text("new")
        assert scratch.stat().st_mode & 0o077 == mode & 0o077
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", mode)


def test_bytes_that_are_no_text_name_the_file(tmp_path):
    (tmp_path / "file").write_bytes(b"\x81\x20\xff\xff\xff")
    with pytest.raises(UserError, match=r"file is not UTF-8"):
        read_text(tmp_path / "file")


def test_a_failed_write_keeps_the_old_file_and_leaves_no_other(tmp_path):
    def fail_halfway():
        with replacing(tmp_path / "file") as scratch:
            scratch.write_text("ne")
            raise OSError("disk full")

    write_text(tmp_path / "file", "old")
    with pytest.raises(OSError, match="disk full"):
        fail_halfway()
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"file": "old"}


@pytest.mark.parametrize(("version", "message"), [(2, "Upgrade"), (None, "no format version")])
def test_an_unknown_format_is_refused(tmp_path, version, message):
    with pytest.raises(UserError, match=message):
        check_format(tmp_path, version, newest=1)


@pytest.mark.parametrize(
    ("output", "message"),
    [
        ("gold.json", "is an input"),
        ("model/../gold.json", "is an input"),
        ("symbolic.json", "is an input"),
        ("hard.json", "is an input"),
        ("data.zip", "is an input"),
        ("data.zip/new.json", "cannot be written"),
        ("model/config.json", "overlaps"),
        (".", "overlaps"),
        ("empty", "is a folder"),
    ],
)
def test_no_output_replaces_an_input(output, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("gold.json", "data.zip", "model/config.json", "earlier.json"):
        write_text(Path(name), "{}")
    Path("empty").mkdir()
    Path("symbolic.json").symlink_to("gold.json")
    Path("hard.json").hardlink_to("gold.json")
    inputs = [Path("gold.json"), Path("data.zip/dev.json"), Path("model")]
    with pytest.raises(UserError, match=message):
        check_output(Path(output), inputs)
    for free in ("earlier.json", "new/deep.json", "model/new.json"):
        check_output(Path(free), inputs)


def test_a_large_files_checksum_is_kept_until_it_is_written_again(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "CACHED_BYTES", 1)
    monkeypatch.setattr(files, "CACHED_AFTER_SECONDS", 0.02)
    path, read, opened = tmp_path / "large", [], files.opened
    monkeypatch.setattr(files, "opened", lambda path: read.append(path) or opened(path))
    with files.checksums_in(tmp_path / "cache"):
        for content in (b"one", b"two"):
            path.write_bytes(content)
            os.utime(path, (0, 0))  # as a copy that keeps its source's time
            time.sleep(0.05)
            assert [files.sha256(path), files.sha256(path)] == [hashlib.sha256(content).hexdigest()] * 2
    assert len(read) == 2
