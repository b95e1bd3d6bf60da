"""The parts of a Word document, in a `.docx` or in one XML file, and the links between them."""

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

from legal_nlp.documents.formats import ZIP, ReadContext
from legal_nlp.documents.limits import MAX_BYTES, check_size
from legal_nlp.documents.word.body import Body
from legal_nlp.documents.word.formatting import Numbering, Styles, from_2003, without_namespaces
from legal_nlp.errors import UserError
from legal_nlp.files import open_member

MAX_TAGS = 4_000_000  # in a part. Word's own take over 12 bytes each, and empty ones would fill gigabytes once parsed
DecodeFile = Callable[[bytes, ReadContext], str]  # gives the text of an embedded file, in any format


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (UserError, MemoryError):
        raise
    except Exception as error:  # zipfile and the XML parser each have several, and a part or a value may be missing
        raise UserError(f"{path} is damaged, or is a zip of something else. Save it from Word as .docx.") from error


def _links(part: str, xml: Callable[[str], Element | None]) -> dict[str, str]:
    """Return the parts that a part refers to, by each link's id and kind. A broken link matters only if followed."""
    folder, name = posixpath.split(part)
    links, listed = {}, xml(posixpath.join(folder, "_rels", f"{name}.rels"))
    for link in () if listed is None else listed:
        target = posixpath.normpath(posixpath.join("/", folder, unquote(link.get("Target", "")).replace("\\", "/")))
        links[link.get("Id", "")] = links[link.get("Type", "").rpartition("/")[2]] = target.lstrip("/")
    return links


def _package_text(context: ReadContext, xml: Callable[[str], Element | None], embedded: Callable[[str], str]) -> str:
    main = _links("", xml).get("officeDocument", "word/document.xml")
    links, document = _links(main, xml), xml(main)
    body = None if document is None else document.find("body")
    if body is None:
        raise ParseError("no body")
    styles, numbering, *notes = (
        xml(links.get(kind, f"word/{kind}.xml")) for kind in ("styles", "numbering", "footnotes", "endnotes")
    )
    style_sheet = Styles(styles)
    return Body(
        context, style_sheet, Numbering(numbering, style_sheet), notes, lambda link: embedded(links[link])
    ).text_of(body)


def docx_text(raw: bytes, context: ReadContext, decode_file: DecodeFile, room: int = MAX_BYTES) -> str:
    """Return the text of a `.docx`. It may unpack to `room` bytes, and the files that it embeds share what is left."""
    path = context.path
    with _reading(path), zipfile.ZipFile(io.BytesIO(raw)) as archive:
        members = {member.filename.replace("\\", "/").lower(): member for member in archive.infolist()}
        room -= sum(member.file_size for member in archive.infolist())
        check_size(path, MAX_BYTES - room)
        embeds = sum(not name.endswith((".xml", ".rels")) for name in members) or 1

        def content(name: str) -> bytes:
            member = members[name.lower()]
            with open_member(archive, member) as file:
                return file.read(member.file_size + 1)

        def xml(name: str) -> Element | None:
            if name.lower() not in members:
                return None
            part = content(name)
            if part.count(b"<") > MAX_TAGS:
                raise UserError(f"{path} is over the limit of {MAX_TAGS:,} XML tags. Save its text alone.")
            return without_namespaces(fromstring(part))

        def embedded(name: str) -> str:
            part = content(name)
            if part.startswith(ZIP):
                return docx_text(part, context.part(name), decode_file, room // embeds)
            return decode_file(part, context.part(name))

        return _package_text(context, xml, cache(embedded))


def flat_xml_text(text: str, context: ReadContext, decode_file: DecodeFile) -> str:
    """Return the text of a document that was saved as one XML file, which websites hand out as `.doc`."""
    with _reading(context.path):
        root = without_namespaces(fromstring(text))
        if root.tag == "wordDocument":
            whole = {"document": from_2003(root), "styles": root.find("styles"), "numbering": root.find("lists")}
            return _package_text(context, {f"word/{name}.xml": part for name, part in whole.items()}.get, lambda _: "")
        parts = {part.get("name", "").lstrip("/"): part.find("xmlData/*") for part in root.findall("part")}
        packed = {part.get("name", "").lstrip("/"): part.findtext("binaryData", "") for part in root.findall("part")}
        return _package_text(context, parts.get, lambda name: decode_file(b64decode(packed[name]), context.part(name)))
