"""Markdown as HTML that cannot run a script or fetch anything, and the one-file page around it."""

from __future__ import annotations

import base64
import hashlib
import re
from collections.abc import Callable
from functools import cache
from html import escape
from typing import TYPE_CHECKING, Optional

from parley import Refusal, markdown

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

Rewrite = Callable[[str], Optional[str]]  # From a relative address to the page's own, or None if it has none.

WEB = re.compile(r"https?://|mailto:", re.IGNORECASE)
ABSOLUTE = re.compile(r"[^/?#]*:|[/\\]{2}")


@cache
def _parser() -> MarkdownIt:
    try:
        from markdown_it import MarkdownIt
    except ImportError:
        raise Refusal("markdown-it-py is missing; run `make install` in Parley's checkout, which bundles it") from None

    class WebLinksOnly(MarkdownIt):
        def validateLink(self, url: str) -> bool:
            return bool(WEB.match(url)) or not ABSOLUTE.match(url)

    return WebLinksOnly("commonmark", {"html": False}).enable(["table", "strikethrough"])


def _rewrite_addresses(tokens: list[Token], link: Rewrite | None, image: Rewrite | None) -> None:
    for token in tokens:
        address = str(token.attrs.get("href") or token.attrs.get("src") or "")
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
    parser = _parser()
    tokens = parser.parse(text)
    for index, token in enumerate(tokens):
        _rewrite_addresses(token.children or [], link, image)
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
