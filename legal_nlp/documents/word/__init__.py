"""Word files, as Word shows them with tracked changes accepted. Every kind is read as the parts of a `.docx`."""

import io
import posixpath
import zipfile
from base64 import b64decode
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from urllib.parse import unquote
from xml.etree.ElementTree import Element, ParseError, fromstring

from legal_nlp.documents import ZIP, unchecked_text
from legal_nlp.documents.limits import MOST_BYTES, check_size
from legal_nlp.documents.word.body import Body
from legal_nlp.documents.word.formatting import Numbering, Styles, from_2003, without_namespaces
from legal_nlp.errors import UserError
from legal_nlp.files import open_member

MOST_TAGS = 4_000_000  # in a part. Word's own take over 12 bytes each, and empty ones would fill gigabytes once parsed


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except UserError:
        raise
    except Exception as error:  # zipfile and the XML parser each have several, and a part or a value may be missing
        raise UserError(f"{path} is damaged, or is a zip of something else. Save it from Word as .docx.") from error


def _links(part: str, xml: Callable[[str], Element | None]) -> dict[str, str]:
    """The parts that a part refers to, by each link's id and kind. A broken link matters only if it is followed."""
    folder, name = posixpath.split(part)
    links, listed = {}, xml(posixpath.join(folder, "_rels", f"{name}.rels"))
    for link in () if listed is None else listed:
        target = posixpath.normpath(posixpath.join("/", folder, unquote(link.get("Target", "")).replace("\\", "/")))
        links[link.get("Id", "")] = links[link.get("Type", "").rpartition("/")[2]] = target.lstrip("/")
    return links


def _package_text(path: Path, xml: Callable[[str], Element | None], embedded: Callable[[str], str]) -> str:
    main = _links("", xml).get("officeDocument", "word/document.xml")
    links, document = _links(main, xml), xml(main)
    if document is None or (body := document.find("body")) is None:
        raise ParseError("no body")
    styles, numbering, *notes = (
        xml(links.get(kind, f"word/{kind}.xml")) for kind in ("styles", "numbering", "footnotes", "endnotes")
    )
    known = Styles(styles)
    return Body(path, known, Numbering(numbering, known), notes, lambda link: embedded(links[link])).text_of(body)


def docx_text(raw: bytes, path: Path, room: int = MOST_BYTES) -> str:
    """`room` is what it may unpack to, and the files that it embeds share what is left."""
    with _reading(path), zipfile.ZipFile(io.BytesIO(raw)) as archive:
        members = {member.filename.replace("\\", "/").lower(): member for member in archive.infolist()}
        room -= sum(member.file_size for member in archive.infolist())
        check_size(path, MOST_BYTES - room)
        embeds = sum(not name.endswith((".xml", ".rels")) for name in members) or 1

        def content(name: str) -> bytes:
            with open_member(archive, member := members[name.lower()]) as file:
                return file.read(member.file_size + 1)

        def xml(name: str) -> Element | None:
            if name.lower() not in members:
                return None
            if (part := content(name)).count(b"<") > MOST_TAGS:
                raise UserError(f"{path} is over the limit of {MOST_TAGS:,} XML tags. Save its text alone.")
            return without_namespaces(fromstring(part))

        def embedded(name: str) -> str:
            part, where = content(name), path / name
            return docx_text(part, where, room // embeds) if part.startswith(ZIP) else unchecked_text(part, where)

        return _package_text(path, xml, cache(embedded))


def flat_text(text: str, path: Path) -> str:
    """Of a document that was saved as one XML file, which websites hand out as `.doc`."""
    with _reading(path):
        root = without_namespaces(fromstring(text))
        if root.tag == "wordDocument":
            whole = {"document": from_2003(root), "styles": root.find("styles"), "numbering": root.find("lists")}
            return _package_text(path, {f"word/{name}.xml": part for name, part in whole.items()}.get, lambda _: "")
        parts = {part.get("name", "").lstrip("/"): part.find("xmlData/*") for part in root.findall("part")}
        packed = {part.get("name", "").lstrip("/"): part.findtext("binaryData", "") for part in root.findall("part")}
        return _package_text(path, parts.get, lambda name: unchecked_text(b64decode(packed[name]), path / name))
