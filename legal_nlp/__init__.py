"""Chinese legal reading papers as LightningModules, with tables that reproduce in one command."""

import pkgutil
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from legal_nlp.documents.collection import read_documents
    from legal_nlp.documents.document import read_document
    from legal_nlp.errors import UserError
    from legal_nlp.inference.fields import extract
    from legal_nlp.inference.frames import extract_frame
    from legal_nlp.inference.model import Model, load
    from legal_nlp.inference.parts import extract_parts
    from legal_nlp.judgments.records import Fields
    from legal_nlp.papers.results import Answer, Evidence, Summary
    from legal_nlp.training.job import build

__version__ = "0.1.0"
__all__ = [
    "Answer",
    "Evidence",
    "Fields",
    "Model",
    "Summary",
    "UserError",
    "build",
    "extract",
    "extract_frame",
    "extract_parts",
    "load",
    "read_document",
    "read_documents",
]

_MODULES = {
    **dict.fromkeys(["Answer", "Evidence", "Summary"], "papers.results"),
    **dict.fromkeys(["Model", "load"], "inference.model"),
    "Fields": "judgments.records",
    "UserError": "errors",
    "build": "training.job",
    "extract": "inference.fields",
    "extract_frame": "inference.frames",
    "extract_parts": "inference.parts",
    "read_document": "documents.document",
    "read_documents": "documents.collection",
}


def __getattr__(name: str) -> Any:
    """Import a public name on first use, so that commands which need no model do not import torch."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return pkgutil.resolve_name(f"{__name__}.{_MODULES[name]}:{name}")
