from pathlib import Path

import pytest

from checks.pins import changed_documents, current_hashes
from tests.conftest import REAL_DATA


@pytest.mark.real_data
def test_the_real_judgments_are_read_as_pinned():
    """If the change is meant, read the documents that it names and run `python -m checks.pins --write`."""
    assert changed_documents(current_hashes(Path(REAL_DATA) / "judgments")) == []
