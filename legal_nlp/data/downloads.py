"""The public data sets: their pinned addresses and checksums, and fetching them."""

import hashlib
import logging
import tarfile
from collections.abc import Callable, Mapping, Sized
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import filelock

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
        """The paths of the files that it provides, under the data folder."""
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
_ELEMENTS = f"{_RAW}/HuiResearch/cail2019_track2/930ea95d7510efb924ca614c6a00aecdb7f32c5f/data"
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
    "cail2021": DataSet(
        f"Two samples of CAIL2021's reading questions, from contestants' copies. {_CAIL_TERMS}",
        (
            Download(
                "cail2021/cail2021_mrc_small.json",
                f"{_RAW}/davidfan1224/CAIL2021_Multi-span_MRC/d050a05fd8e31fe8fa84f080d970f62e4e70c850"
                "/data_sample/cail2021_mrc_small.json",
                "sha256:1873efbb878292b8527e6314290017534392e58826b3e2c601a8beb06d2aa592",
            ),
            Download(
                "cail2021/cjrc3_small_train.json",
                f"{_RAW}/cipolee/CAIL2021_Lee/e40c3849b26cc6557e0eafc6a0ce472daa8dfa6e/ydlj_cjrc3.0_small_train.json",
                "sha256:ab8441493cbecbc16ee0781ade464c0b04518d2b2951020a77fff181ef343849",
            ),
        ),
    ),
    "judge": DataSet(
        "501 whole criminal judgments of the JuDGE benchmark. MIT.",
        (
            Download(
                "judgments/judge-criminal.jsonl",
                f"{_RAW}/oneal2000/JuDGE/2457c65eb4fbeff65f60dba617f6c9cbc221e71b/data/test.json",
                "sha256:cce4478ce5c434e260e485f8d1fd654efc40cbdf8b4fa5ce2bbbcf9a5f1ac8eb",
            ),
        ),
    ),
    "elements": DataSet(
        f"551 judgments whose sentences CAIL2019's annotators tagged, from a contestant's copy. {_CAIL_TERMS}",
        (
            Download(
                "elements/divorce.jsonl",
                f"{_ELEMENTS}/divorce/data_small_selected.json",
                "sha256:d1e5c81edaa46b767e6422c891984bb587b2908abb3111ba07c3e1fc6ccc8f1a",
            ),
            Download(
                "elements/labour.jsonl",
                f"{_ELEMENTS}/labor/data_small_selected.json",
                "sha256:a5a7b30b04ae373d32eb11cf1e0d6ff19561c67a49138d432d9c55934039d63d",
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


_DEMOS = {
    "demo": ("cjrc", cjrc_demo.export),
    "demo-cail2020": ("cail2020", cail2020_demo.export),
    "demo-dureader": ("dureader", dureader_demo.export),
    "demo-sfzy": ("sfzy", sfzy_demo.export),
}


def locate(root: Path, file: str) -> Path:
    """Return the path of a data file, or raise an error that says how to get it."""
    path = root / Path(file).expanduser()
    stored = on_disk(path)
    if stored.is_file():
        return path
    advice = "Check the path"
    for name, data_set in DATA_SETS.items():
        if any(root / provided == stored for download in data_set.downloads for provided in download.files):
            advice = f"Run `legal-nlp data fetch {name}`"
    raise UnavailableError(f"{stored} is missing. {advice}, or set LEGAL_NLP_DATA to the folder that has it.")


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


def _address(download: Download, mirror: str | None) -> str:
    if not mirror:
        return download.url
    return mirror.replace("{url}", download.url) if "{url}" in mirror else f"{mirror.rstrip('/')}/{download.path}"


def _download(download: Download, path: Path, url: str) -> None:
    """Download to a hidden file, which becomes `path` once its checksum is right, and which a later call resumes."""
    from legal_nlp.data import transfer  # slow to import, and the commands that read data come through this module

    partial = path.with_name(f".{path.name}.part")
    path.parent.mkdir(parents=True, exist_ok=True)
    resumed = partial.exists()
    log.info("%s %s", "Resuming" if resumed else "Downloading", url)
    try:
        transfer.download(url, partial)
    except OSError as error:  # which the errors of `requests` are too
        raise UserError(
            f"Could not fetch {url}: {error}\nYou can also download it elsewhere, and save it as {path}."
        ) from error
    try:
        if _matches(partial, download.checksum):
            _check_content(download, partial)
            partial.replace(path)
            return
    finally:
        partial.unlink(missing_ok=True)
    if not resumed:
        raise UserError(f"{url} did not send the pinned file, so nothing was kept.")
    _download(download, path, url)  # the bytes that an earlier command left may have been the wrong ones


def _provide(download: Download, root: Path, mirror: str | None) -> list[Path]:
    path = root / download.path
    if not path.exists():
        _download(download, path, _address(download, mirror))
    elif _matches(path, download.checksum):
        _check_content(download, path)
    else:
        raise UserError(f"{path} differs from the published file. Move it away and fetch again.")
    files = [root / file for file in download.files]
    for member, file in zip(download.members, files, strict=False):
        if not file.exists():
            with tarfile.open(path) as tar, replacing(file) as scratch:
                scratch.write_bytes(tar.extractfile(member).read())  # type: ignore[union-attr]
    return files


def fetch(name: str, root: Path, data_sets: Mapping[str, DataSet] = DATA_SETS, mirror: str | None = None) -> list[Path]:
    """Put a data set under `root`, and return its files. The demo sets are generated, not downloaded.

    `mirror` is the address of a copy of the data folder, or of a proxy with `{url}` where the original address goes.
    Every file is tried before an error is raised for those that failed.
    """
    if name in _DEMOS:
        folder, export = _DEMOS[name]
        return export(root / "demo" / folder)
    if name not in data_sets:
        raise unknown("data set", name, [*data_sets, *_DEMOS])
    data_set = data_sets[name]
    if not data_set.downloads:
        raise UnavailableError(f"{name} has no public address. {data_set.by_hand}")
    if mirror and urlsplit(mirror).scheme not in ("http", "https"):
        raise UserError(f"The mirror {mirror} is no web address. Begin it with https:// or http://.")
    log.info("%s", data_set.terms)
    files, failures = [], []
    root.mkdir(parents=True, exist_ok=True)
    with filelock.FileLock(root / ".fetch.lock"):  # two commands would append to the same partial file
        for download in data_set.downloads:
            try:
                files += _provide(download, root, mirror)
            except UserError as error:
                failures.append(str(error))
    if failures:
        failures.insert(0, f"{len(failures)} of the {len(data_set.downloads)} downloads of {name} failed.")
        if not all((root / download.path).exists() for download in data_set.downloads):
            failures.append("Try again, which goes on from what has arrived, or give --mirror URL.")
        raise UnavailableError("\n".join(failures))
    return files
