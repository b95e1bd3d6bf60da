"""A bad record is left out of a corpus's training file, and refuses a file that is scored against."""

import json
from functools import partial

import pytest

from legal_nlp.data.downloads import fetch
from legal_nlp.errors import UserError
from legal_nlp.papers.bert_att.corpus import DuReaderFiles
from legal_nlp.papers.cjrc.corpus import CjrcFiles
from legal_nlp.papers.summarizer.corpus import SummaryFile
from legal_nlp.papers.transformer_g.corpus import Cail2020File
from tests.support import save_lines

CORPORA = {
    "demo": lambda root, train, test: CjrcFiles(root, train, test),
    "demo-cail2020": lambda root, train, _: Cail2020File(root, train),
    "demo-dureader": lambda root, train, test: DuReaderFiles(root, [train], [test]),
    "demo-sfzy": lambda root, train, test: SummaryFile(root, train, test=test),
}


def with_a_bad_record(path):
    text = path.read_text(encoding="utf-8")
    try:
        whole = json.loads(text)
        (whole if isinstance(whole, list) else whole["data"]).insert(1, {"id": None})
        text = json.dumps(whole)
    except ValueError:
        text = '{"id": null}\n' + text
    (bad := path.with_stem(f"bad-{path.stem}")).write_text(text, encoding="utf-8")
    return str(bad)


@pytest.mark.parametrize("name", CORPORA)
def test_only_training_goes_on_past_a_bad_record(name, tmp_path, caplog):
    corpus, (train, *_, test) = partial(CORPORA[name], str(tmp_path)), fetch(name, tmp_path)
    if name == "demo-sfzy":  # whose judgments are near copies of one another
        for start, path in enumerate([train, test]):
            save_lines(path, [{"id": i, "text": chr(0x4E00 + i) * 20, "summary": "略"} for i in range(start, 40, 2)])
    clean, faulty = corpus(str(train), str(test)), corpus(with_a_bad_record(train), str(test))
    for split in ("train", "validation", "test"):
        assert list(faulty.split(split)) == list(clean.split(split))
    assert caplog.text.count("bad records that are left out: 1") == 1
    if name != "demo-cail2020":  # which has no file of its own for test
        with pytest.raises(UserError, match="bad-"):
            corpus(str(train), with_a_bad_record(test)).split("test")
