import pytest

from legal_nlp import read_document


@pytest.fixture
def read(tmp_path):
    def saved_and_read(name, content):
        (tmp_path / name).write_bytes(content)
        return read_document(tmp_path / name)

    return saved_and_read
