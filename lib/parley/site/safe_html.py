"""Markdown as HTML that cannot run a script or fetch anything, and the one-file page around it."""

from __future__ import annotations

import base64
import hashlib
import re
from collections.abc import Callable, Iterator
from functools import cache
from html import escape
from typing import TYPE_CHECKING, Optional

from parley import Refusal, markdown

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_core import StateCore
    from markdown_it.token import Token

Rewrite = Callable[[str], Optional[str]]  # From a relative address to the page's own, or None if it has none.

WEB = re.compile(r"https?://|mailto:", re.IGNORECASE)
ABSOLUTE = re.compile(r"[^/?#]*:|[/\\]{2}")
IMAGE_TAG = re.compile(r"""(<img\s[^<>]{1,1000}>)""", re.IGNORECASE)

# The parser's memory grows with a paragraph's marks times its length, and with a table's columns times its rows.
# Past these limits, which no written prose comes near, the text is shown as it was typed.
MARK = re.compile(r"[\n!#&*+<>@\[\\\]_`|~-]")
MOST_MARKS_TIMES_LENGTH = 30_000_000
MOST_MARKS_AND_CELLS = 100_000
LONGEST_ADDRESS = 2000  # One definition can be used by any number of links.


@cache
def _parser() -> MarkdownIt:
    try:
        from markdown_it import MarkdownIt
    except ImportError:
        raise Refusal("markdown-it-py is missing; run `make install` in Parley's checkout, which bundles it") from None

    class WebLinksOnly(MarkdownIt):
        def validateLink(self, url: str) -> bool:
            return len(url) <= LONGEST_ADDRESS and (bool(WEB.match(url)) or not ABSOLUTE.match(url))

    parser = WebLinksOnly("commonmark", {"html": False}).enable(["table", "strikethrough"])
    parser.core.ruler.before("inline", "tangled_paragraphs", _leave_tangled_paragraphs)
    return parser


def _marks(text: str) -> int:
    return MARK.subn("", text)[1]


def _leave_tangled_paragraphs(state: StateCore) -> None:
    for token in state.tokens:
        if token.type == "inline" and _marks(token.content) * len(token.content) > MOST_MARKS_TIMES_LENGTH:
            token.type = "text"


def _is_too_intricate(text: str) -> bool:
    """Short rows are filled up to the header's width, so a table can have far more cells than marks."""
    blocks = (block.splitlines() for block in text.split("\n\n") if "|" in block)
    cells = sum(len(lines) * max(line.count("|") for line in lines) for lines in blocks)
    return _marks(text) + cells > MOST_MARKS_AND_CELLS


def _attribute(tag: str, name: str) -> str:
    found = re.search(rf"""(?i)\s{name}\s*=\s*("[^"]*"|'[^']*'|[^\s>]+)""", tag)
    return found[1].strip("\"'") if found else ""


def _with_image_tags(tokens: list[Token], image: Rewrite) -> Iterator[Token]:
    """People write <img> to set a width. Only its address and description are taken."""
    for token in tokens:
        if token.type != "text" or "<" not in token.content:
            yield token
            continue
        for piece in IMAGE_TAG.split(token.content):
            address = _attribute(piece, "src") if IMAGE_TAG.fullmatch(piece) else ""
            if address and not ABSOLUTE.match(address) and (embedded := image(address)):
                description = token.copy(content=_attribute(piece, "alt"))
                yield token.copy(type="image", tag="img", attrs={"src": embedded}, children=[description])
            else:
                yield token.copy(content=piece)


def _rewrite_addresses(tokens: list[Token], link: Rewrite | None, image: Rewrite | None) -> None:
    for token in tokens:
        address = str(token.attrs.get("href") or token.attrs.get("src") or "")
        if "title" in token.attrs:
            token.attrs["title"] = str(token.attrs["title"])[:200]
        if token.type == "link_open" and WEB.match(address):
            token.attrs["rel"] = "noreferrer"
        elif token.type == "link_open":
            target = link(address) if link else None
            token.attrs = {"href": target} if target else {}
        elif token.type == "image" and (embedded := image and not WEB.match(address) and image(address)):
            token.attrs["src"] = embedded
        elif token.type == "image":
            token.type, token.content = "text", f"[image: {token.content or address}]"


def render(
    text: str, link: Rewrite | None = None, shift: int = 0, anchors: str | None = None, image: Rewrite | None = None
) -> str:
    """HTML in which raw HTML and script links stay text, and other files appear only through `link` and `image`.

    Headings move down by `shift` levels. With `anchors`, each gets that prefix and its slug as an id.
    """
    if _is_too_intricate(text):
        return f'<pre class="typed">{escape(text)}</pre>'
    parser = _parser()
    tokens = parser.parse(text)
    for index, token in enumerate(tokens):
        _rewrite_addresses(token.children or [], link, image)
        if image and token.children:
            token.children = list(_with_image_tags(token.children, image))
        if token.type in ("heading_open", "heading_close"):
            token.tag = f"h{min(6, int(token.tag[1]) + shift)}"
        if token.type == "heading_open" and anchors is not None:
            token.attrs["id"] = anchors + markdown.slug(tokens[index + 1].content, "section", 200)
        if alignment := token.attrs.pop("style", None):  # The page's policy forbids style attributes.
            token.attrs["class"] = str(alignment).removeprefix("text-align:")
    html: str = parser.renderer.render(tokens, parser.options, {})
    return html.replace("<table>", '<div class="wide"><table>').replace("</table>", "</table></div>")


def _digest(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def page(title: str, body: str, style: str, script: str = "") -> str:
    """A whole document. The browser is told to run this script and this style alone, and to load nothing."""
    policy = (
        f"default-src 'none'; img-src data:; style-src {_digest(style)}; script-src {_digest(script)}; "
        "base-uri 'none'; form-action 'none'"
    )
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<link rel="icon" href="data:,">
<title>{escape(title)}</title>
<style>{style}</style>
</head>
<body>
{body}
<script>{script}</script>
</body>
</html>
"""
