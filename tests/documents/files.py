"""Small files in the formats that users have, built from their specifications."""

import io
import struct

import pypdf
from pypdf.generic import ArrayObject, DecodedStreamObject, DictionaryObject, NameObject


def _dictionary(**entries):
    return DictionaryObject(
        {NameObject(f"/{k}"): NameObject(f"/{v}") if isinstance(v, str) else v for k, v in entries.items()}
    )


def pdf(*pages, password=None):
    """Each page is a list of lines."""
    writer, file = pypdf.PdfWriter(), io.BytesIO()
    inner = _dictionary(Type="Font", Subtype="CIDFontType0", BaseFont="STSong-Light")
    font = _dictionary(Type="Font", Subtype="Type0", Encoding="UniGB-UTF16-H", DescendantFonts=ArrayObject([inner]))
    for lines in pages:
        page, content = writer.add_blank_page(595, 842), DecodedStreamObject()
        shown = "".join(f"<{line.encode('utf-16-be').hex()}> Tj 0 -20 Td " for line in lines)
        content.set_data(f"BT /F 12 Tf 50 800 Td {shown}ET".encode())
        page[NameObject("/Resources")] = _dictionary(Font=_dictionary(F=font))
        page.replace_contents(content)
    if password is not None:
        writer.encrypt(password, "owner", algorithm="AES-128")
    writer.write(file)
    return file.getvalue()


def ole(name, content):
    """A compound file: its header, a sector for the table, one for the directory, and one stream."""
    free, end, content = 0xFFFFFFFF, 0xFFFFFFFE, content.ljust(4096, b"\0")

    def entry(title, kind, child, start, size):
        encoded = (title + "\0").encode("utf-16-le")
        return struct.pack("<64sHBB3I36xIQ", encoded, len(encoded), kind, 1, free, free, child, start, size)

    header = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack(
        "<16x5H6x10I", 0x3E, 3, 0xFFFE, 9, 6, 0, 1, 1, 0, 4096, end, 0, end, 0, 0
    )
    table = struct.pack("<10I", 0xFFFFFFFD, end, *range(3, 10), end)
    directory = entry("Root Entry", 5, 1, end, 0) + entry(name, 2, free, 2, len(content))
    return header.ljust(512, b"\xff") + table.ljust(512, b"\xff") + directory.ljust(512, b"\0") + content
