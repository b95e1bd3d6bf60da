"""Batches on a real Dask cluster of two worker processes, on loopback."""

import os
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas
import psutil
import pytest

import legal_nlp
from legal_nlp.cli import main
from legal_nlp.inference import parts
from tests.documents.files import delimited, packed
from tests.inference.test_batch import LOAN

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def client():
    addresses = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "worker_dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **addresses) as cluster,
        cluster.get_client() as own,
    ):
        yield own


@pytest.fixture(autouse=True)
def small_parts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(parts, "PART_DOCUMENTS", 10)
    Path("dump").mkdir()


def table(count, start=0):
    return delimited([["id", "全文"], *([n, LOAN.replace("158000", str(n + 1))] for n in range(start, start + count))])


def versions():
    return {path.name: path.stat().st_mtime_ns for path in Path("out").glob("*.parquet")}


def in_order(path):
    return pandas.read_parquet(path).sort_values("document", kind="stable", ignore_index=True)


def test_the_commands_own_cluster_listens_on_loopback_only_and_needs_its_key():
    with parts.connect(workers=1) as own:
        processes = [psutil.Process(), *map(psutil.Process, own.run(os.getpid).values())]
        listening = [each for process in processes for each in process.net_connections() if each.status == "LISTEN"]
        assert {each.laddr.ip for each in listening} == {"127.0.0.1"}
        assert own.scheduler.address.startswith("tls://")


def test_the_parts_hold_what_one_process_writes_though_a_worker_is_killed(client, tmp_path):
    Path("dump/a.csv").write_bytes(table(100))
    Path("dump/b.csv").write_bytes(table(15, 200).replace(b"\n203,", b"\n203,\xff"))
    Path("dump/c.txt").write_text(LOAN, encoding="utf-8")
    victim = psutil.Process(min(client.run(os.getpid).values()))
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(legal_nlp.extract_parts, "dump", "out", client, rows="awards")
        while len(versions()) < 3 and not running.done():
            time.sleep(0.005)
        victim.kill()
        at_the_kill = versions()
        totals = running.result()
    assert len(at_the_kill) < len(versions()) == 13
    assert at_the_kill.items() < versions().items()
    assert main(["extract", str(tmp_path / "dump"), "--rows", "awards", "--parquet", "alone.parquet"]) == 1
    pandas.testing.assert_frame_equal(in_order("out"), alone := in_order("alone.parquet"))
    assert totals == parts.Totals(rows=len(alone), failed=1, skipped=0)


def test_a_rerun_writes_only_what_is_missing_and_mixes_nothing_in(client, capsys):
    line = ["extract", "dump", "--parts", "out", "--scheduler", client.scheduler.address]
    Path("dump/a.csv").write_bytes(table(25))
    assert main(line) == 0
    first = versions()
    Path("out", lost := sorted(first)[1]).unlink()
    Path("dump/b.csv").write_bytes(table(5, 25))
    assert main(line) == 0
    assert [name for name in first if versions()[name] != first[name]] == [lost]
    assert list(pandas.read_parquet("out")["id"]) == list(map(str, range(30)))
    before = versions()
    assert main([*line, "--rows", "awards"]) == 1
    Path("dump/a.csv").write_bytes(table(24))
    assert main(line) == 1
    assert (capsys.readouterr().err.count("not parts of these inputs"), versions()) == (2, before)


def test_a_collection_that_breaks_off_is_reported_and_is_never_taken_for_finished(client):
    Path("dump/a.zip").write_bytes(packed({"a.csv": table(3)})[:-30])
    for _ in range(2):
        (error,) = legal_nlp.extract_parts("dump", "out", client).unfinished
        assert "a.zip cannot be unpacked" in error
        assert [name.endswith("-incomplete.parquet") for name in versions()] == [True]
