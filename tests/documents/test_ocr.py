"""RapidOCR itself, on a small picture of a fictional ruling in each form that a scan comes in."""

import io
from pathlib import Path

import pytest
from PIL import Image

from legal_nlp import UserError, read_documents
from legal_nlp.documents.document import file_text
from legal_nlp.documents.formats import ReadContext
from legal_nlp.documents.pdf import ocr
from tests.documents.files import body, docx, drawing, joined_pdf, paragraph, pdf

pytest.importorskip("rapidocr")

SCAN = Image.open(Path(__file__).with_name("scan.png")).convert("L")
TEXT = (
    "云溪县人民法院\n被告乙某于本判决生效之日起十日内偿还原告甲某借款本金36500.75元，并支付逾期利息1200元。\n"
    "驳回其他诉讼请求。"
)
FROM_OCR = "pages that were read by OCR, which makes mistakes: "


def saved(image, kind, **options):
    image.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def from_a_camera_on_its_side():
    exif = Image.Exif()
    exif[0x0112] = 6  # the orientation
    return saved(SCAN.rotate(90, expand=True), "JPEG", exif=exif)


def transparent():
    image = Image.new("RGBA", SCAN.size)
    image.putalpha(SCAN.point(lambda value: 255 - value))
    return saved(image, "PNG")


SCANS = {
    "skewed.png": lambda: saved(SCAN.rotate(2, Image.Resampling.BICUBIC, fillcolor=255), "PNG"),
    "upside-down.bmp": lambda: saved(SCAN.rotate(180), "BMP"),
    "on-its-side.gif": lambda: saved(SCAN.rotate(90, expand=True), "GIF"),
    "photo.JPG": from_a_camera_on_its_side,
    "transparent.png": transparent,
    "16-bit.tif": lambda: saved(SCAN.convert("I").point(lambda value: value * 200 + 9000).convert("I;16"), "TIFF"),
    "pasted.docx": lambda: docx(paragraph(drawing(400)), {"a": "a.png"}, {"word/a.png": saved(SCAN, "PNG")}),
}


@pytest.mark.parametrize("name", SCANS)
def test_every_form_of_a_scan_gives_its_paragraphs_and_says_where_they_came_from(name):
    assert file_text(SCANS[name](), Path(name), ocr=True) == (TEXT, [FROM_OCR + "1"])


def test_only_the_pages_of_a_pdf_that_have_no_text_are_read_by_ocr():
    raw = joined_pdf(pdf(body("判决如下：")), saved(SCAN, "PDF"), pdf(""))
    assert file_text(raw, Path("a.pdf"), ocr=True) == (
        f"判决如下：\n{TEXT}",
        [FROM_OCR + "2", "pages on which OCR found no text: 3"],
    )


def test_pictures_in_a_folder_are_documents_only_with_ocr(tmp_path, caplog):
    (tmp_path / "a.txt").write_text("判决", encoding="utf-8")
    (tmp_path / "b.png").write_bytes(saved(SCAN, "PNG")[:200])
    assert [each.text for each in read_documents(tmp_path)] == ["判决"]
    assert "b.png is a picture. Give --ocr" in caplog.text
    assert ["damaged" in each.error for each in read_documents(tmp_path, ocr=True)] == [False, True]


def test_a_tiff_has_pages_and_a_long_screenshot_is_cut_between_its_lines():
    tiff = saved(SCAN.convert("1"), "TIFF", save_all=True, append_images=[SCAN.convert("1")], compression="group4")
    assert len(list(ocr.image_pages(tiff, Path("a.tif")))) == 2
    long = Image.new("L", (SCAN.width, SCAN.height * 12))
    for copy in range(12):
        long.paste(SCAN, (0, copy * SCAN.height))
    tiles = list(ocr.image_pages(saved(long, "PNG"), Path("a.png")))
    assert (len(tiles) > 2, sum(tile.height for tile in tiles)) == (True, long.height)
    assert all(tile.convert("L").crop((0, 0, tile.width, 1)).getextrema()[0] > 200 for tile in tiles)


def test_a_sum_with_a_doubtful_character_is_named_even_across_lines(monkeypatch):
    def box(line, text, doubtful, confidence=0.6):
        top, right = 40 * line, 20 * len(text)
        corners = [[0, top], [right, top], [right, top + 20], [0, top + 20]]
        return ocr._Box(text, [confidence if character in doubtful else 0.99 for character in text], corners)

    boxes = [box(0, "乙某偿还本金500元，另付利息38", "乙8"), box(1, "00元。", ""), box(2, "不清楚", "不清楚", 0.2)]
    monkeypatch.setattr(ocr, "_boxes", lambda image: boxes)
    ocr.recognise_pages([(0, SCAN)], context := ReadContext(Path("a.png"), ocr=True))
    assert context.warnings[1:] == [
        "sums that OCR read with low confidence: 3800元",
        "lines that OCR could not read, and that are left out: 1",
    ]


def test_a_blank_picture_is_an_error():
    with pytest.raises(UserError, match="OCR found no text"):
        file_text(saved(Image.new("L", (99, 99), 255), "PNG"), Path("a.png"), ocr=True)
