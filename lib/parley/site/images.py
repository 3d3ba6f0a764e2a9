"""A record's local pictures as data addresses, so that the page stays one file."""

from __future__ import annotations

import base64
import posixpath
import re
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

from parley import Refusal, files, places

MEGABYTE = 1_000_000
LARGEST = 2 * MEGABYTE
LARGEST_TOTAL = 15 * MEGABYTE  # As base64, it still fits in a mail.
SIGNATURES = {
    "png": rb"\x89PNG\r\n",
    "jpeg": rb"\xff\xd8\xff",
    "gif": rb"GIF8[79]a",
    "webp": rb"RIFF....WEBP",
    "avif": rb"....ftypavif",
}
SVG = "http://www.w3.org/2000/svg"
ACTIVE_ELEMENTS = {"script", "iframe", "frame", "object", "embed", "meta", "link", "base", "form", "set", "animate"}
ADDRESS_ATTRIBUTES = {"href", "src", "srcset", "poster", "background", "formaction"}
HARMLESS_ADDRESS = re.compile(r"#|data:image/(png|jpeg|gif|webp)[;,]")


def _local_name(name: str) -> str:
    return name.rpartition("}")[2].lower()


def _is_active(attribute: str, value: str) -> bool:
    name = _local_name(attribute)
    return name.startswith("on") or (name in ADDRESS_ATTRIBUTES and not HARMLESS_ADDRESS.match(value))


def _inert_svg(content: bytes) -> bytes:
    """Inside the page an image can run nothing anyway. This is for a reader who opens it in a tab of its own."""
    if b"<!ENTITY" in content.replace(b"\0", b""):
        raise Refusal("it defines XML entities", "save it as a plain SVG")
    try:
        root = ElementTree.fromstring(content)
        if root.tag not in ("svg", f"{{{SVG}}}svg"):
            raise ValueError(root.tag)
        for element in root.iter():
            element[:] = [child for child in element if _local_name(child.tag) not in ACTIVE_ELEMENTS]
            element.attrib = {name: value for name, value in element.items() if not _is_active(name, value)}
        if root.tag == "svg":  # A browser draws nothing without the namespace.
            root.set("xmlns", SVG)
        return ElementTree.tostring(root, encoding="unicode").encode()
    except (ElementTree.ParseError, ValueError, LookupError, RecursionError):
        raise Refusal("it is not a PNG, JPEG, GIF, WebP, AVIF or SVG image") from None


class Images:
    def __init__(self, project: Path) -> None:
        self._project = project
        self._room = LARGEST_TOTAL
        self._loaded: dict[str, tuple[str, bytes]] = {}
        self.left_out: dict[str, str] = {}  # Why, for each path.

    def embed(self, record: str, address: str) -> str | None:
        """An address starts at the record's folder, or with a slash at the top of the repository."""
        written = unquote(re.split(r"[?#]", address)[0]).replace("\\", "/")
        folder = "" if written.startswith("/") else posixpath.dirname(record)
        path = posixpath.normpath(posixpath.join(folder, written.lstrip("/")))
        if path in self.left_out:
            return None
        try:
            if path not in self._loaded:
                self._loaded[path] = self._load(path)
            kind, content = self._loaded[path]
            if len(content) > self._room:
                raise Refusal(f"the page already holds its {LARGEST_TOTAL // MEGABYTE} MB of images")
        except Refusal as refusal:
            self._loaded.pop(path, None)
            self.left_out[path] = refusal.message
            return None
        self._room -= len(content)
        return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"

    def _load(self, path: str) -> tuple[str, bytes]:
        """The content decides the kind, so a record cannot put another file on the page by calling it an image."""
        if not places.contains(self._project, self._project / path):
            raise Refusal("it is outside the project")
        try:
            content = files.read_bytes(self._project / path, LARGEST + 1)
        except OSError as error:
            raise Refusal.of(error) from None
        if len(content) > LARGEST:
            raise Refusal(f"it is over {LARGEST // MEGABYTE} MB", "save a smaller copy")
        for kind, signature in SIGNATURES.items():
            if re.match(signature, content, re.DOTALL):
                return kind, content
        return "svg+xml", _inert_svg(content)
