"""The install without torch. `checks/install.sh` makes it for real; here all that it lacks is hidden from Python."""

import json
import subprocess
import sys
import tomllib
from importlib import metadata

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from legal_nlp.files import PROJECT
from tests.documents.files import parquet
from tests.documents.test_collections import TABLES
from tests.documents.test_documents import SAME
from tests.documents.test_word import BINARY

FULL, LIGHT = (
    tomllib.loads((PROJECT / folder / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    for folder in (".", "light")
)
PROGRAM = """
import contextlib, io, json, sys
hidden, lines = json.load(sys.stdin)
sys.modules.update({name: None for name in hidden if name not in sys.modules})
from legal_nlp.cli import main
for line in lines:
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()) as errors:
        code = main(line.split())
    print(json.dumps([code, errors.getvalue()]))
"""


def with_their_own(requirements):
    """The names of those distributions, and of all that they require."""
    names = set()
    for requirement in map(Requirement, requirements):
        if not requirement.marker or requirement.marker.evaluate({"extra": ""}):
            names |= {canonicalize_name(requirement.name)} | with_their_own(metadata.requires(requirement.name) or [])
    return names


def test_each_requirement_is_the_full_installs_own():
    assert set(LIGHT["dependencies"]) < set(FULL["dependencies"])
    for extra, own in LIGHT["optional-dependencies"].items():
        assert set(own) - set(FULL["dependencies"]) == set(FULL["optional-dependencies"].get(extra, [])), extra
    assert all(LIGHT[key] == FULL[key] for key in ("name", "license", "requires-python", "scripts"))


def test_it_reads_every_format_and_names_the_install_for_the_rest(tmp_path):
    kept = with_their_own(LIGHT["dependencies"]) | {"legal-nlp"}
    owners = metadata.packages_distributions()
    hidden = [module for module, names in owners.items() if kept.isdisjoint(map(canonicalize_name, names))]
    (tmp_path / "in").mkdir()
    files = {name: (SAME | TABLES)[name]() for name in ("a.pdf", "a.docx", "a.html", "a.xlsx", "wps.CSV")}
    for name, content in (files | {"a.doc": BINARY.read_bytes()}).items():
        (tmp_path / "in" / name).write_bytes(content)
    (tmp_path / "loan.txt").write_bytes((PROJECT / "examples/loan.txt").read_bytes())
    (tmp_path / "a.parquet").write_bytes(parquet({"text": ["甲"]}))
    advice = {
        "extract in loan.txt --explain --csv a.csv --html a.html": None,
        "text in": None,
        "ask loan.txt -q 被告是谁？": None,
        "ask cjrc_best loan.txt -q 被告是谁？": None,
        "ask cjrc_best loan.txt -q 借款多少？": "pip install .",
        "summarize summarizer_best loan.txt": "pip install .",
        "train": "pip install .",
        "table cjrc-fgm": "pip install .",
        "text a.parquet": "./light[parquet]",
        "extract in --parquet b.parquet": "./light[parquet]",
        "extract in --ocr": "./light[ocr]",
        "extract in --parts parts": "./light[dask]",
    }
    given = json.dumps([hidden, list(advice)])
    done = subprocess.run([sys.executable, "-c", PROGRAM], input=given, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    for (line, install), printed in zip(advice.items(), done.stdout.splitlines(), strict=True):
        code, errors = json.loads(printed)
        assert (code, (install or "") in errors) == (int(bool(install)), True), (line, errors)
