"""A window's graph as a picture, like the paper's figure 3."""

from xml.etree import ElementTree

import numpy as np

from legal_nlp.papers.transformer_g.features import GraphExample
from legal_nlp.papers.transformer_g.graph import NodeType
from legal_nlp.papers.transformer_g.windows import MARKS

_FONT, _GAP, _HEIGHT = 14, 14, 28
_ROWS = {NodeType.QUESTION: 30, NodeType.QUESTION_WORD: 100, NodeType.SENTENCE_WORD: 210, NodeType.SENTENCE: 280}
_FILLS = {NodeType.QUESTION: "#f6d8a8", NodeType.QUESTION_WORD: "#fcefd9", NodeType.SENTENCE: "#b9d7f0"}


def node_texts(example: GraphExample) -> list[str]:
    window, texts = example.window, []
    question, record = window.source.question, window.source.record
    for start, end in example.graph.spans.tolist():
        if start >= window.passage_start:
            texts.append(record.text[slice(*window.characters(start, end - 1))])
        elif question:
            texts.append(record.question[question.starts[start - MARKS] : question.ends[end - 1 - MARKS]])
        else:
            texts.append("")
    return texts


def to_svg(example: GraphExample) -> str:
    """Draw the graph with a row for each class of node. Edges between equal words are dashed."""
    texts, classes = node_texts(example), example.graph.classes
    widths = np.array([_FONT * (len(text) + 1) for text in texts])
    total = max(int((widths[classes == row] + _GAP).sum()) for row in _ROWS) + _GAP
    x, y = np.zeros(len(texts)), [_ROWS[NodeType(value)] for value in classes]
    for row in set(classes.tolist()):
        slots = widths[classes == row] + (total - widths[classes == row].sum()) / (classes == row).sum()
        x[classes == row] = (slots.cumsum() - slots / 2).round()
    svg = ElementTree.Element("svg", xmlns="http://www.w3.org/2000/svg", viewBox=f"0 0 {total} 310")

    def add(tag: str, **attributes: object) -> ElementTree.Element:
        return ElementTree.SubElement(svg, tag, {k.replace("_", "-"): str(v) for k, v in attributes.items()})

    add("rect", width=total, height=310, fill="white")
    for a, b in example.graph.edges.T.tolist():
        if a < b:
            same_word = not {classes[a], classes[b]} & {NodeType.QUESTION, NodeType.SENTENCE}
            bend = 90 if same_word and y[a] == y[b] else 0
            path = f"M{x[a]} {y[a]} Q{(x[a] + x[b]) / 2} {(y[a] + y[b]) / 2 - bend} {x[b]} {y[b]}"
            style = {"stroke": "#c0392b", "stroke_dasharray": "5 3"} if same_word else {"stroke": "#555"}
            add("path", d=path, fill="none", **style)
    for text, width, across, down, value in zip(texts, widths, x, y, classes, strict=True):
        box = {"x": across - width / 2, "y": down - _HEIGHT / 2, "width": width, "height": _HEIGHT, "rx": 6}
        add("rect", **box, fill=_FILLS.get(NodeType(value), "#e6f1fa"), stroke="#555")
        add("text", x=across, y=down + 5, font_size=_FONT, font_family="sans-serif", text_anchor="middle").text = text
    ElementTree.indent(svg)
    return ElementTree.tostring(svg, encoding="unicode") + "\n"
