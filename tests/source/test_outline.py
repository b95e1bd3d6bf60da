import pkgutil
import re
from typing import Any

import pytest

from legal_nlp.papers import abilities
from legal_nlp.source.outline import OPAQUE, outline, outline_of
from legal_nlp.training.config import CONF

TARGETS = sorted(
    {
        found
        for path in CONF.rglob("*.yaml")
        for found in re.findall(r"_target_: (\w+\.[\w.]+)", path.read_text("utf-8"))
    }
)
ABILITIES = [
    each
    for each in vars(abilities).values()
    if getattr(each, "__module__", "") == abilities.__name__ and isinstance(each, type)
]


@pytest.mark.parametrize("path", TARGETS)
def test_what_is_read_from_the_source_is_what_python_finds(path):
    read, imported = outline("", path), outline_of(pkgutil.resolve_name(path))
    assert list(read.parameters) == list(imported.parameters)
    for name, (default, annotation) in read.parameters.items():
        assert default is OPAQUE or default == imported.parameters[name].default
        assert annotation == imported.parameters[name].annotation or annotation is Any
    vague = {name for name, each in read.parameters.items() if each.annotation != imported.parameters[name].annotation}
    assert vague <= {"encoder", "tagger", "corpus", "model"}
    assert [read.implements(each) for each in ABILITIES] == [imported.implements(each) for each in ABILITIES]
