import html

import pytest
from hypothesis import given
from hypothesis import strategies as st

from legal_nlp.text.cleaning import clean, original_spans

DIRT = ["<p>", "</P>", "<br/>", '<a href="http://example.com/?a=1">', "</b>", " ", "\n", "\u3000", "\x05", "\ufffd"]


@pytest.mark.parametrize(
    ("dirty", "cleaned"),
    [
        ('<p>先<strong>登录</strong></p><p><img src="1" /></p><p>再提交</p>', "先登录 再提交"),
        ("见https://example.com/a?b=1&c=%E4，或www.example.org。", "见 ，或 。"),
        ("甲\x05\ue5f1\ufffd\u200b乙&nbsp;&#160;丙", "甲乙 丙"),
        ("&lt;p&gt;是&quot;段&quot;，&nosuch;", '<p>是"段"，&nosuch;'),
        ("点<卖家中心>，若a<b and c>d，则<u, v>", "点<卖家中心>，若a<b and c>d，则<u, v>"),
        (" \n甲 \r\n\n乙\n", "甲\n乙"),
    ],
)
def test_dirt_goes_and_text_stays(dirty, cleaned):
    assert clean(dirty) == cleaned


@given(st.lists(st.sampled_from([*DIRT, "&amp;", "&nbsp;", "http://example.com ", *"甲乙，😀Ａ"]), max_size=14))
def test_every_character_leads_back_to_its_origin(parts):
    text = "".join(parts)
    cleaned = clean(text)
    places = original_spans(text, [range(i, i + 1) for i in range(len(cleaned))])
    kept = [html.unescape(text[a:b]) for (a, b), own in zip(places, cleaned, strict=True) if not own.isspace()]
    assert kept == [*"".join(cleaned.split())] == [html.unescape(p) for p in parts if p in [*"甲乙，😀Ａ", "&amp;"]]
    assert [edge for place in places for edge in place] == sorted(edge for place in places for edge in place)
