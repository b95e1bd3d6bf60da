import sys
from typing import TYPE_CHECKING

import pytest

from legal_nlp.bounds import Count
from legal_nlp.errors import UserError
from legal_nlp.source import class_info as inspecting
from legal_nlp.source.class_info import cached_class_info, class_info
from legal_nlp.source.signatures import check_arguments, parameters_of

if TYPE_CHECKING:
    from torch import Tensor


class Base:
    def __init__(self, width: Count = 8, scale: float = 1.0): ...


class Derived(Base):
    def __init__(self, prior: "Tensor | None" = None, depth: "Count" = 1, **settings): ...


class Closed(Base):
    def __init__(self, depth=1): ...


def test_a_class_takes_its_bases_arguments_only_through_kwargs():
    assert (list(parameters_of(Derived)), list(parameters_of(Closed))) == (
        ["width", "scale", "prior", "depth"],
        ["depth"],
    )


def test_arguments_are_converted_and_defaults_dropped():
    checked = check_arguments("model", Derived, {"width": 8, "scale": 2, "prior": [1]})
    assert repr(checked) == "{'scale': 2.0, 'prior': [1]}"


@pytest.mark.parametrize(("given", "message"), [({"depth": 0}, "model.depth=0"), ({"widht": 4}, "mean 'width'")])
def test_a_wrong_argument_is_refused_though_another_annotation_cannot_be_resolved(given, message):
    with pytest.raises(UserError, match=message):
        check_arguments("model", Derived, given)


def test_cached_answers_need_no_import_and_last_until_the_package_changes(tmp_path, monkeypatch):
    module = "legal_nlp.nn.optimization"

    def ask():
        with cached_class_info(tmp_path):
            info = class_info("optimizer", f"{module}.Optimization")
            return info.lineage, info.parameters["lr"], info.check("optimizer", {"lr": 1})

    first = ask()
    monkeypatch.delitem(sys.modules, module)
    monkeypatch.setattr(inspecting, "import_name", lambda *_: None)
    assert ask() == first
    monkeypatch.setattr(inspecting, "package_checksum", lambda: "edited")
    with pytest.raises(UserError, match="not a class"):
        ask()
