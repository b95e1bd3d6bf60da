import doctest
import re
import shlex
import shutil

from legal_nlp.cli import main
from legal_nlp.files import PROJECT


def test_the_study_in_the_docs_gives_what_it_shows(tmp_path, monkeypatch):
    shutil.copytree(PROJECT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    page = PROJECT / "docs/study.md"
    for command in re.findall(r"^legal-nlp (.*)", page.read_text(encoding="utf-8"), re.MULTILINE):
        assert main(shlex.split(command)) == 0
    failed, attempted = doctest.testfile(str(page), module_relative=False, encoding="utf-8")
    assert attempted
    assert not failed
