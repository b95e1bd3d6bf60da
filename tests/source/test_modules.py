import importlib
import os
import sys

import pytest

from legal_nlp.errors import UserError
from legal_nlp.source.modules import user_files

FILES = {
    "idea/__init__.py": "from .model import Mine\n",
    "idea/model.py": "from torch import relu\nfrom . import losses\nimport patch\n\nclass Mine:\n"
    "    def loss(self, x):\n        from late import SCALE\n        return SCALE * losses.square(relu(x))\n",
    "idea/losses.py": "def square(x):\n    return x * x\n",
    "late.py": "SCALE = 2\n",
    "patch.py": "import os\nos.environ.get('A')\n",
    "unrelated.py": "A = 1\n",
}


def fingerprints(paths):
    return {file.name: file.fingerprint for file in user_files(paths)}


@pytest.fixture
def edit(tmp_path, monkeypatch):
    def write(name, text):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
        importlib.invalidate_caches()

    for name, text in FILES.items():
        write(name, text)
    monkeypatch.syspath_prepend(tmp_path)
    yield write
    for name in ("late", "unrelated"):
        sys.modules.pop(name, None)


@pytest.mark.parametrize(
    ("name", "old", "new", "changes"),
    [
        ("idea/losses.py", "x * x", "-x * x", True),  # through a relative import
        ("late.py", "2", "2.0", True),  # imported inside a function
        ("patch.py", "'A'", "'B'", True),  # imported only for what it does
        ("idea/model.py", "import relu", "import tanh as relu", True),
        ("idea/__init__.py", "import Mine", "import Other as Mine", True),
        ("idea/losses.py", "    return x * x", '    """Why."""\n    # How.\n    return (\n  x*x)', False),
        ("idea/losses.py", "(x):", "(x: float) -> float:", False),
        ("patch.py", "'A'", '"A"', False),
        ("unrelated.py", "1", "2", False),
    ],
)
def test_what_counts_as_an_edit(edit, name, old, new, changes):
    before = fingerprints(["idea.Mine"])
    edit(name, FILES[name].replace(old, new))
    assert (fingerprints(["idea.Mine"]) != before) == changes


def test_an_imported_module_counts_as_it_was_until_it_is_reloaded(edit, caplog):
    module, before = importlib.import_module("late"), fingerprints(["late.SCALE"])
    edit("late.py", "SCALE = 30\n")
    assert (fingerprints(["late.SCALE"]), "was edited" in caplog.text) == (before, True)
    importlib.reload(module)
    assert fingerprints(["late.SCALE"]) != before


def test_an_edit_between_the_import_and_the_first_reading_is_refused(edit, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    os.utime(tmp_path / "unrelated.py", (1e9, 1e9))
    importlib.import_module("unrelated")
    edit("unrelated.py", "A = 2\n")
    with pytest.raises(UserError, match="reload"):
        fingerprints(["unrelated.A"])
