import re
import shlex
import shutil
import subprocess

import pytest

from legal_nlp.cli import main
from legal_nlp.files import PROJECT
from tests.support import SMALL


def blocks(name):
    found = re.findall(r"```sh\n(.*?)```", (PROJECT / name).read_text(encoding="utf-8"), re.DOTALL)
    return [[shlex.split(line, comments=True) for line in block.splitlines()] for block in found]


def test_both_languages_give_the_same_commands():
    assert blocks("README.md") == blocks("README.zh-CN.md")


def test_the_demo_commands_run_in_their_order(tmp_path, monkeypatch, capsys):
    shutil.copytree(PROJECT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    default = re.search(r"TABLE \?= (\S+)", (PROJECT / "Makefile").read_text(encoding="utf-8"))[1]
    ran = []
    for line in (line for block in blocks("README.md") if "=cpu" not in str(block) for line in block):
        program, command, *rest = ["legal-nlp", "table", default] if line == ["make", "reproduce-table"] else line
        if program == "legal-nlp" and command != "train":  # the docs' ablations have their own test
            assert main([command, *rest, *SMALL * (command == "table")]) == 0
            ran.append(command)
    assert ran == ["table", "extract", "ask", "data", "predict", "score"]
    assert "A: 陆某川、白鹭县松涛木业有限公司" in capsys.readouterr().out


def test_every_link_in_the_docs_has_its_file_and_heading():
    for page in [*PROJECT.glob("*.md"), *PROJECT.glob("docs/**/*.md")]:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
            target = page.parent / path if path else page
            assert target.exists(), (page, path)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings], page


@pytest.mark.parametrize(
    ("table", "profile", "installs"),
    [("cail2020-fusion", "paper", True), ("all", "paper", True), ("cjrc-fgm", "paper", False), ("all", "cpu", False)],
)
def test_make_installs_hanlp_where_a_table_needs_it(table, profile, installs):
    line = ["make", "--dry-run", "--always-make", "reproduce-table", f"TABLE={table}", f"PROFILE={profile}"]
    assert (
        "[hanlp]" in subprocess.run(line, cwd=PROJECT, capture_output=True, text=True, check=True).stdout
    ) == installs
