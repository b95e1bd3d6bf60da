"""Small files in the formats that users have, built from their specifications."""

import csv
import io
import math
import struct
import zipfile

import openpyxl
import pyarrow.parquet
import pypdf
from pypdf.generic import ArrayObject, DecodedStreamObject, DictionaryObject, FloatObject, NameObject, NumberObject

W = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:r="r" xmlns:mc="mc"'
PICTURE = "q 595 0 0 842 0 0 cm BI /W 1 /H 1 /CS /G /BPC 8 /F /AHx ID ff> EI Q "


def _dictionary(**entries):
    return DictionaryObject(
        {NameObject(f"/{k}"): NameObject(f"/{v}") if isinstance(v, str) else v for k, v in entries.items()}
    )


def at(x, y, text, size=12, angle=0, ink=""):
    """Draws text, each character an em wide. `ink` is any operators that set how."""
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    matrix = f"{cos:.4f} {sin:.4f} {-sin:.4f} {cos:.4f} {x} {y}"
    return f"q BT {ink} /F {size} Tf {matrix} Tm <{text.encode('utf-16-be').hex()}> Tj ET Q "


def body(*lines, x=72, top=740):
    return "".join(at(x, top - 20 * number, line) for number, line in enumerate(lines))


def pdf(*pages, password=None, encoding="UniGB-UTF16-H", group=""):
    """Each page is what it draws. The font has no ToUnicode map. `/Faint gs /Group Do` draws `group` faintly."""
    writer, file = pypdf.PdfWriter(), io.BytesIO()
    inner = _dictionary(Type="Font", Subtype="CIDFontType0", BaseFont="STSong-Light", DW=NumberObject(1000))
    font = _dictionary(Type="Font", Subtype="Type0", Encoding=encoding, DescendantFonts=ArrayObject([inner]))
    form, box = DecodedStreamObject(), ArrayObject(map(NumberObject, (0, 0, 595, 842)))
    form.set_data(group.encode())
    form.update(_dictionary(Subtype="Form", BBox=box, Group=_dictionary(S="Transparency")))
    more = {
        "XObject": _dictionary(Group=writer._add_object(form)),
        "ExtGState": _dictionary(Faint=_dictionary(ca=FloatObject(0.2))),
    }
    for drawn in pages:
        page, content = writer.add_blank_page(595, 842), DecodedStreamObject()
        content.set_data(drawn.encode())
        page[NameObject("/Resources")] = _dictionary(Font=_dictionary(F=font), **more)
        page.replace_contents(content)
    if password is not None:
        writer.encrypt(password, "owner", algorithm="AES-128")
    writer.write(file)
    return file.getvalue()


def packed(members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(file := io.BytesIO(), "w", method) as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, method)
    return file.getvalue()


def run(text, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>"


def paragraph(*runs, properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr>{''.join(each if '<' in each else run(each) for each in runs)}</w:p>"


def drawing(points):
    """A square picture whose link is `a`."""
    extent = f'<w:extent cx="{points * 12700}" cy="{points * 12700}"/>'
    picture = '<w:graphicData><w:pic><w:blipFill><w:blip r:embed="a"/></w:blipFill></w:pic></w:graphicData>'
    return f"<w:r><w:drawing><w:inline>{extent}<w:graphic>{picture}</w:graphic></w:inline></w:drawing></w:r>"


def old_drawing(points):
    shape = f'<w:shape style="width:{points}pt;height:{points}.5pt"><w:imagedata r:id="a"/></w:shape>'
    return f"<w:r><w:pict>{shape}</w:pict></w:r>"


def docx(content, links=(), files=(), **parts):
    """`parts` are such as `styles`, by their content, and `links` the targets of relationships, by id."""
    listed = "".join(f'<Relationship Id="{name}" Type="x" Target="{to}"/>' for name, to in dict(links).items())
    members = {"word/document.xml": f"<w:document {W}><w:body>{content}</w:body></w:document>"}
    members["word/_rels/document.xml.rels"] = f"<Relationships>{listed}</Relationships>"
    members |= {f"word/{name}.xml": f"<w:{name} {W}>{part}</w:{name}>" for name, part in parts.items()}
    return packed(members | dict(files))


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


def delimited(rows, encoding="utf-8-sig", **dialect):
    csv.writer(file := io.StringIO(), **dialect).writerows(rows)
    return file.getvalue().encode(encoding)


def workbook(*sheets, change=lambda book: None):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for number, rows in enumerate(sheets):
        sheet = book.create_sheet(f"表{number + 1}") if number else book.active
        for row in rows:
            sheet.append(row)
    change(book)
    book.save(file)
    return file.getvalue()


def parquet(columns, **options):
    pyarrow.parquet.write_table(pyarrow.table(columns), file := io.BytesIO(), **options)
    return file.getvalue()


def joined_pdf(*files):
    writer, file = pypdf.PdfWriter(), io.BytesIO()
    for raw in files:
        writer.append(io.BytesIO(raw))
    writer.write(file)
    return file.getvalue()
