import os
import re
import shutil
import subprocess
import sys

from legal_nlp.files import PROJECT
from legal_nlp.tables.table import read_table


def test_the_tutorial_adds_a_model_that_learns_and_touches_no_file(tmp_path, runs):
    page, checkout = (PROJECT / "docs/tutorial.md").read_text(encoding="utf-8"), tmp_path / "checkout"
    for folder in ("legal_nlp", "conf", "experiments/tables"):
        shutil.copytree(PROJECT / folder, checkout / folder)
    for name, content in re.findall(r"^`(\S+)`\n\n```\w+\n(.*?)```", page, re.DOTALL | re.MULTILINE):
        (checkout / name).parent.mkdir(exist_ok=True)
        with (checkout / name).open("x", encoding="utf-8") as file:
            file.write(content)
    for line in re.findall(r"^legal-nlp (.*)", page, re.MULTILINE):
        command = [sys.executable, "-m", "legal_nlp", *line.split()]
        subprocess.run(command, cwd=checkout, env=os.environ | {"PYTHONPATH": str(checkout)}, check=True)
    assert read_table(runs / "tables/places/demo/table.json").claims[0].interval[0] > 0
