"""docs/other-systems.md, followed as it is written, on fictional data and with a mock for its server."""

import re
import shlex
import subprocess

import pypdfium2
import pytest

from legal_nlp.cli import main
from legal_nlp.files import PROJECT
from legal_nlp.tables.table import read_table
from tests.support import SMALL, save
from tests.systems.test_predictions import references
from tests.tables.test_render import has_tex
from tests.test_tutorial import follow


@pytest.mark.slow
def test_from_a_file_and_an_address_to_a_compiled_table(server, tmp_path, runs, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    table, compare, _, from_file, llm, ask, _ = follow("other-systems.md", tmp_path)
    spec, page = tmp_path / "systems.yaml", (PROJECT / "docs/other-systems.md").read_text(encoding="utf-8")
    assert len(spec.read_text(encoding="utf-8").splitlines()) + 2 < 10
    spec.write_text(spec.read_text(encoding="utf-8").replace("http://localhost:8000/v1", server.url), encoding="utf-8")
    save(tmp_path / "theirs.json", references("test"))

    def run(arguments):
        local = [word.replace("http://localhost:8000/v1", server.url).replace("=cpu", "=demo") for word in arguments]
        assert main([local[0], *local[1:2], *(SMALL if local[0] in ("table", "train") else ()), *local[2:]]) == 0

    run(table)
    reader, theirs, model = read_table(runs / "tables/systems/demo/table.json").rows
    assert ([row.seeds for row in (reader, theirs, model)], len(server.requests)) == ([[0, 1, 2], [0], [0, 1, 2]], 144)
    assert (theirs.metrics["test/f1"].mean, model.cost.tokens) == (100, {"prompt": 480, "completion": 96})
    assert "prompt tokens" in capsys.readouterr().out

    for command in ([compare[0], "systems/CJRC reader", compare[2]], from_file, llm):
        run(command)
    (tmp_path / "judgment.txt").write_text("甲某向乙某借款，约定年利率为12%。", encoding="utf-8")
    server.reply = lambda *_: "12%"
    run(ask)
    assert "A: 12%" in capsys.readouterr().out

    if not has_tex("xelatex", "ctex"):
        pytest.skip("TeX is not installed with xelatex and ctex")
    subprocess.run(
        shlex.split(re.search("^xelatex .*", page, re.MULTILINE)[0]),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=True,
    )
    assert "Overfull" not in (tmp_path / "paper.log").read_text(encoding="utf-8", errors="replace")
    with pypdfium2.PdfDocument(tmp_path / "paper.pdf") as pdf:
        assert re.search(
            r"CJRC reader.*Published system\s+100\.0.*LLM", pdf[0].get_textpage().get_text_range(), re.DOTALL
        )
