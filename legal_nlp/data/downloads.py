"""The public data sets: their pinned addresses and checksums, and fetching them."""

import hashlib
import logging
import tarfile
from collections.abc import Callable, Mapping, Sized
from dataclasses import dataclass
from pathlib import Path

from legal_nlp.data import sfzy
from legal_nlp.data.demo import cail2020 as cail2020_demo
from legal_nlp.data.demo import cjrc as cjrc_demo
from legal_nlp.data.demo import dureader as dureader_demo
from legal_nlp.data.demo import sfzy as sfzy_demo
from legal_nlp.errors import UnavailableError, UserError, unknown
from legal_nlp.files import on_disk, replacing

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Download:
    path: str  # under the data folder
    url: str
    checksum: str  # sha256:HEX; md5:HEX or git:HEX (the blob id) where that is all that its publisher gives
    members: tuple[str, ...] = ()  # of a tar file, to unpack beside it
    read: Callable[[Path], Sized] | None = None  # for a file that we have not seen: it must give labelled records

    @property
    def files(self) -> list[str]:
        """What it gives, under the data folder."""
        return [Path(self.path).with_name(Path(member).name).as_posix() for member in self.members] or [self.path]


@dataclass(frozen=True)
class DataSet:
    terms: str
    downloads: tuple[Download, ...] = ()
    by_hand: str = ""  # how to get a set that has no address


_RAW = "https://raw.githubusercontent.com"
_CJRC = f"{_RAW}/china-ai-law-challenge/CAIL2019/010ebcedb4a1faf0ae25576254d134fa518e4830/阅读理解/data"
_DUREADER = f"{_RAW}/baidu/DuReader/c625076b06da8f56d59f19c41c73bd580a98a347/DuReader-2.0/data/demo"
_LAIW = f"{_RAW}/yuwenhan07/LawLLM-cupl-buaa/96f4c8cf65d356d4587afe85ea89912b23098b43/finetune/data"
_ABRIDGED = f"{_RAW}/rattlesnakey/Chinese-Summary-Generation/3b9d4fd2553c4e2328c7f6ae8dbbc4f9c7ed359c/sfzy/data"
_CAIL_TERMS = "Published by the Challenge of AI in Law (CAIL), with no licence that we could find."
_CJRC_TERMS = f"{_CAIL_TERMS} Cite CJRC (Duan et al., 2019)."

DATA_SETS = {
    "cjrc": DataSet(
        f"{_CJRC_TERMS} Two files are copies of parts of its training set. LAiW's is for academic use.",
        (
            Download(
                "cjrc/dev_ground_truth.json",
                f"{_CJRC}/dev_ground_truth.json",
                "sha256:5b93979df9085fcf1b3f72481aa19e6625c4b2da175925d4c9a90f6494c4ef8b",
            ),
            Download(
                "cjrc/test_ground_truth.json",
                f"{_CJRC}/test_ground_truth.json",
                "sha256:3d5d67b5b03ad15d3224da18834e2eb95399cfa98a8d5fd48f91621cf7928dca",
            ),
            Download(
                "cjrc/train_slice.json",
                f"{_RAW}/KHTee/Chinese-Legal-Reading-Comprehension/62136ecd85dc9dba4bd2aea3fb6d72c192abb3b5"
                "/data/train_small.json",
                "sha256:11c0f45aeebcb7658641bac8ea991026d2cd5683cd7d26d9cabeee3e9eb4f293",
            ),
            Download(
                "cjrc/laiw_legal_cu.jsonl",
                f"{_LAIW}/legal-cu-files/test.jsonl",
                "sha256:05c18f0d74ab77773a22d9e512021525dc6b5317d8bab8ba775a4695816b245e",
            ),
        ),
    ),
    "cjrc-train": DataSet(
        _CJRC_TERMS,
        (
            Download(
                "cjrc/big_train_data.json",
                f"{_CJRC}/big_train_data.json",
                "git:095b52bc59491240fd349e3ffe46abc6b4c12a0b",
            ),
        ),
    ),
    "cmrc2018": DataSet(
        "CMRC 2018 (Cui et al., 2019), as packed by CLUE. CC BY-SA 4.0.",
        (
            Download(
                "cmrc2018/cmrc2018_public.zip",
                "https://storage.googleapis.com/cluebenchmark/tasks/cmrc2018_public.zip",
                "sha256:6c63dc27e728ec5231aeb7d2861b4c90b6c116390582e0c44416cf3edf030b16",
            ),
        ),
    ),
    "dureader-robust": DataSet(
        "Baidu's DuReader-robust (Tang et al., 2021), whose repository is Apache-2.0.",
        (
            Download(
                "dureader_robust/dureader_robust-data.tar.gz",
                "https://bj.bcebos.com/paddlenlp/datasets/dureader_robust-data.tar.gz",
                "md5:82f3d191a115ec17808856866787606e",
                ("dureader_robust-data/train.json", "dureader_robust-data/dev.json"),
            ),
        ),
    ),
    "cail2020": DataSet(
        _CAIL_TERMS,
        (
            Download(
                "cail2020/train.json",
                f"{_RAW}/china-ai-law-challenge/CAIL2020/d4e3c1486f444014197f41078ee3bb7317318e09/ydlj/data/train.json",
                "sha256:dedc9a5cad0050a66ed79214770c979792be74a70ae12004091304fcdc6b40ee",
            ),
        ),
    ),
    "dureader": DataSet(
        "Samples of Baidu's DuReader 2.0, whose repository is Apache-2.0.",
        (
            Download(
                "dureader/search.train.json",
                f"{_DUREADER}/trainset/search.train.json",
                "sha256:ce2f61b93861203b4b2e1c03a2db558142bfa4edb2c758b9665bd003adfc49bc",
            ),
            Download(
                "dureader/search.dev.json",
                f"{_DUREADER}/devset/search.dev.json",
                "sha256:f7d7174d2cc81738f2554c3aa69f89af7b8d0f4bc808f1c3547469d12469e3a8",
            ),
            Download(
                "dureader/zhidao.train.json",
                f"{_RAW}/cfsmile/DuReader/40e6374d0e760283727ab89b4e63f81a02fd13c3/snippet_code/tmp2.txt",
                "sha256:f36f09c525c51c740fa41b28f345796d739d1a82d3f8f19e78d99cd19c025bed",
            ),
            Download(
                "dureader/zhidao.dev.json",
                f"{_RAW}/jingyihiter/myDuReader/d2a1e6820a82d495766520c150147c168700ae88"
                "/preprocess_ml/data/100.zhidao.dev.json",
                "sha256:43668a36fd2d72914ff0b8fb4029318424f456342cfdb791e90f32c474ada689",
            ),
        ),
    ),
    "dureader-full": DataSet(
        "Baidu's DuReader 2.0 (He et al., 2018), whose repository is Apache-2.0.",
        (
            Download(
                "dureader/dureader_raw.zip",
                "https://dataset-bj.cdn.bcebos.com/dureader/dureader_raw.zip",
                "md5:dc7658b8cdf4f94b8714d130b7d15196",
            ),
        ),
    ),
    "sfzy": DataSet(
        "364 CAIL2020 judgments with summaries, as selected by LAiW, for academic use.",
        (
            Download(
                "sfzy/laiw_legal_js.jsonl",
                f"{_LAIW}/legal-js-files/test.jsonl",
                "sha256:53dfbe4869fc03118a348276d0e4635a896d03e0fc1174aa0c6efcf9a49f1a6d",
            ),
        ),
    ),
    "sfzy-abridged": DataSet(
        f"927 CAIL2020 summaries with abridged judgments, from a third party's copy. {_CAIL_TERMS}",
        (
            Download(
                "sfzy/abridged_dev.jsonl",
                f"{_ABRIDGED}/dev.json",
                "sha256:0eef42bdd650dba9d50a764d765688374850deedf21e45ff4ddb0feadbbed89a",
            ),
            Download(
                "sfzy/abridged_test.jsonl",
                f"{_ABRIDGED}/test.json",
                "sha256:35ccfb2aaf62c5100b3ec2f7c767fa82dbe70e9ca9447ae8ee12db429d4d3924",
            ),
        ),
    ),
    "sfzy-small": DataSet(
        f"The first stage of CAIL2020's summaries, from a contestant's copy. {_CAIL_TERMS}",
        (
            Download(
                "sfzy/sfzy_small.json",
                f"{_RAW}/ShenDezhou/CAIL/76b1ae95630cca12046210f39f89487569444dad/CAIL2020/sfzy/sfzy_small.json",
                "git:2845fa3985e3fd92056f215a0a817f4206d13b11",
                read=sfzy.read_training,
            ),
        ),
    ),
    "sfzy-full": DataSet(
        _CAIL_TERMS,
        by_hand="Ask the organisers at cail.cipsc.org.cn for the CAIL2020 司法摘要 training file, "
        "save it as sfzy/train.jsonl in the data folder, and give data.file=sfzy/train.jsonl.",
    ),
}


def locate(root: Path, file: str) -> Path:
    """The path of a data file, or an error that says how to get it."""
    path = root / Path(file).expanduser()
    if on_disk(path).is_file():
        return path
    path = on_disk(path)
    names = [name for name, data in DATA_SETS.items() for d in data.downloads for f in d.files if root / f == path]
    mend = f"Run `legal-nlp data fetch {names[0]}`" if names else "Check the path"
    raise UnavailableError(f"{path} is missing. {mend}, or set LEGAL_NLP_DATA to the folder that has it.")


def _matches(path: Path, checksum: str) -> bool:
    algorithm, expected = checksum.split(":")
    if algorithm == "git":
        return hashlib.sha1(b"blob %d\0" % path.stat().st_size + path.read_bytes()).hexdigest() == expected
    with path.open("rb") as file:
        return hashlib.file_digest(file, algorithm).hexdigest() == expected


def _check_content(download: Download, path: Path) -> None:
    if download.read is None:
        return
    try:
        log.info("%s has %d labelled records.", download.path, len(download.read(path)))
    except UserError as error:
        cause = str(error).replace(str(path), download.path)
        raise UnavailableError(
            f"{download.url} is the pinned file, but is of no use. Find another.\n{cause}"
        ) from error


def _download(download: Download, root: Path) -> Path:
    import pooch  # slow to import, and the commands that read data come through this module

    path = root / download.path
    if path.exists():
        if not _matches(path, download.checksum):
            raise UserError(f"{path} differs from the published file. Move it away and fetch again.")
        _check_content(download, path)
        return path
    log.info("Downloading %s", download.url)
    try:
        with replacing(path) as scratch:
            pooch.HTTPDownloader(progressbar=True, chunk_size=2**16)(download.url, str(scratch), None)
            if not _matches(scratch, download.checksum):
                raise UserError(f"{download.url} did not send the pinned file, so nothing was kept. Try again.")
            _check_content(download, scratch)
    except OSError as error:  # requests' errors too
        raise UserError(
            f"Could not fetch {download.url}: {error}\nTry again, or download it elsewhere and save it as {path}."
        ) from error
    return path


def _unpacked(download: Download, root: Path) -> list[Path]:
    archive, paths = _download(download, root), [root / file for file in download.files]
    for member, path in zip(download.members, paths, strict=False):
        if not path.exists():
            with tarfile.open(archive) as tar, replacing(path) as scratch:
                scratch.write_bytes(tar.extractfile(member).read())  # type: ignore[union-attr]
    return paths


def fetch(name: str, root: Path, data_sets: Mapping[str, DataSet] = DATA_SETS) -> list[Path]:
    """Put a data set under `root`, and return its files. The demo sets are generated, not downloaded."""
    demos = {
        "demo": ("cjrc", cjrc_demo.export),
        "demo-cail2020": ("cail2020", cail2020_demo.export),
        "demo-dureader": ("dureader", dureader_demo.export),
        "demo-sfzy": ("sfzy", sfzy_demo.export),
    }
    if name in demos:
        folder, export = demos[name]
        return export(root / "demo" / folder)
    if name not in data_sets:
        raise unknown("data set", name, [*data_sets, *demos])
    data_set = data_sets[name]
    if not data_set.downloads:
        raise UnavailableError(f"{name} has no public address. {data_set.by_hand}")
    log.info(data_set.terms)
    return [path for download in data_set.downloads for path in _unpacked(download, root)]
