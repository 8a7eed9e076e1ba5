"""Hostile text stays text, as a real Markdown or HTML parser reads it."""

import random
import re
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt

from okstra_core import report
from okstra_ctl.md_table import escape_pipes, split_pipe_row

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = [
    *"*_~[]()<>!#+-=|:&\\.",
    *["a", "1", "é", " ", " ", "    ", "\n", "\n\n", "\t", "**", "---", "1. ", "&amp;", "&#60;"],
    *["<script>", "<!--", "[a](b)", "![a](b)", "[a]: b", "http://a.b/", "www.a.b", "|-|-|"],
]
FRAMES = {
    "{}": ["paragraph"],
    "## {}": ["heading"],
    "- {}": ["bullet_list", "list_item", "paragraph"],
    "> {}": ["blockquote", "paragraph"],
}


def hostile(*more):
    chance = random.Random(5)
    texts = ("".join(chance.choices([*PIECES, *more], k=chance.randint(1, 7))) for _ in range(400))
    return [text for text in texts if text.strip()]


def filtered(chain):
    renderer = report.Renderer({"t": f"{{{{ x|{chain} }}}}"})
    return lambda text: renderer.render("t", {"x": text})


def read(markdown):
    """The blocks that open, and each inline token's kind and text."""
    tokens = MARKDOWN.parse(markdown)
    blocks = [t.type.removesuffix("_open") for t in tokens if t.nesting >= 0 and t.type != "inline"]
    return blocks, [(c.type, c.content) for token in tokens for c in token.children or []]


def words(text):
    return " ".join(text.split())


@pytest.mark.parametrize("frame", FRAMES)
def test_mdtext_shows_as_written(frame):
    mdtext = filtered("mdtext")
    for text in hostile():
        blocks, [(kind, shown)] = read(frame.format(mdtext(text)))
        assert (blocks, kind, words(shown)) == (FRAMES[frame], "text", words(text))


@pytest.mark.parametrize("chain", ["mdtext", "mdprose"])
def test_backticks_make_code_and_nothing_else(chain):
    convert = filtered(chain)
    for text in hostile("`", "`", "``", "```"):
        blocks, inline = read(convert(text))
        assert set(blocks) == {"paragraph"}, text
        assert {kind for kind, _ in inline} <= {"text", "code_inline", "hardbreak"}, text
        shown = "".join(content for _, content in inline)
        assert re.sub(r"[\s`]", "", shown) == re.sub(r"[\s`]", "", text)


def test_ordinary_prose_stays_readable():
    text = "Call `a_b(*c)` on refund_cents (line 4.5) & see #12: C:\\dir."
    assert filtered("mdtext")(text) == text
    assert filtered("mdprose")("a\r\n b\n\n\n# c\n") == "a  \nb\n\n\\# c"
    assert filtered("mdtext")("http://a.b www.a.b") == "http\\://a.b www\\.a.b"
    assert filtered("mdtext")(None) == ""


def test_code_and_fences_cannot_be_closed():
    mdcode, mdfence = filtered("mdcode"), filtered("mdfence(x)")
    for text in hostile("`", "``", "```", "\n```\n"):
        blocks, [(kind, shown)] = read(mdcode(text))
        assert (blocks, kind, words(shown)) == (["paragraph"], "code_inline", words(text))
        [fence] = MARKDOWN.parse(mdfence(text))
        assert fence.content == text.removesuffix("\n") + "\n"


@pytest.mark.parametrize("chain", ["mdtext|mdcell", "mdcode|mdcell"])
def test_a_cell_holds_its_text(chain):
    convert = filtered(chain)
    for text in hostile("\\|", "|"):
        _, inline = read(f"| h | h |\n|---|---|\n| {convert(text)} | end |")
        assert [words(shown) for _, shown in inline] == ["h", "h", words(text), "end"]


def test_a_quote_holds_every_line():
    convert = filtered("mdprose|mdquote(indent=2)")
    for text in hostile():
        blocks, _ = read(f"- a\n  > {convert(text)}")
        assert blocks[:4] == ["bullet_list", "list_item", "paragraph", "blockquote"]
        levels = [t.level for t in MARKDOWN.parse(f"- a\n  > {convert(text)}") if t.children]
        assert set(levels[1:]) == {4}, text


def test_md_table_is_the_filters_rule_and_its_inverse():
    mdcell = filtered("mdcell")
    for text in hostile("\\|", "|"):
        assert escape_pipes(text) == mdcell(text)
        cells = split_pipe_row(f"| {escape_pipes(text)} |  | end |")
        assert list(map(words, cells)) == [words(text), "", "end"]
    assert split_pipe_row("a | b\\|") == ["a", "b|"]
    assert (escape_pipes(None), escape_pipes(3)) == ("", "3")


@pytest.mark.parametrize("chain", ["htmlprose", "inline_code"])
def test_html_gains_only_code_and_line_breaks(chain):
    convert, tags, shown = filtered(chain), set(), []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, _: tags.add(tag)
    parser.handle_data = shown.append
    texts = hostile("`", "`", '"', "</code>")
    parser.feed("".join(map(convert, texts)))
    parser.close()
    assert tags == ({"code", "br"} if chain == "htmlprose" else {"code"})
    assert re.sub(r"[\s`]", "", "".join(shown)) == re.sub(r"[\s`]", "", "".join(texts))


@pytest.mark.parametrize(
    "name",
    ["mdcell", "mdcode", "mdfence", "mdprose", "mdquote", "mdtext", "htmlprose", "inline_code"],
)
def test_controls_are_spelled(name):
    shown = filtered(name)("a\x1b]0;b\x07\r\x00\x9b\u202e\x7f")
    assert r"a\x1b" in shown
    assert r"0;b\x07\r\x00\x9b\u202e\x7f" in shown
