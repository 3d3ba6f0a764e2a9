"""Where spans go, and what may go there. Only the user chooses: a project's file can only say no."""

from __future__ import annotations

import base64
import os
import re
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from parley import Refusal, places, settings

LANGFUSE_CLOUD = "https://cloud.langfuse.com"
LANGFUSE_PATH = "/api/public/otel"
TRACES_PATH = "/v1/traces"


class Destination(NamedTuple):
    url: str
    headers: dict[str, str]

    def __str__(self) -> str:
        return self.url.partition("?")[0]  # A query may hold a key.


class Source(NamedTuple):
    """Where a value was given: a setting in a file, or without a file an environment variable."""

    name: str
    file: Path | None = None

    def refusal(self, problem: str, remedy: str) -> Refusal:
        return Refusal(f"{self.name} {problem}", remedy, path=self.file or "")


def _in_settings(name: str) -> Source:
    return Source(name, config_file())


def config_file() -> Path:
    return places.data() / "config.yaml"


def is_in_settings() -> bool:
    return bool(settings.lookup("tracing.endpoint") or settings.lookup("tracing.langfuse") or _has_langfuse())


def is_automatic() -> bool:
    # OTEL_ variables are often set for some other program, so by themselves they start nothing.
    return allows_spans() and settings.switch("tracing.automatic", is_in_settings())


def allows_spans(project: Path | None = None) -> bool:
    return settings.switch("tracing.enabled", True) and settings.switch("tracing.enabled", True, project)


def allows_content(project: Path | None = None) -> bool:
    return settings.switch("tracing.content", False) and settings.switch("tracing.content", True, project)


def find() -> Destination:
    """The collector that the settings name, else the one that the environment names. The two are never mixed."""
    return _from_settings() if is_in_settings() else _from_environment()


def _has_langfuse() -> bool:
    return any(settings.lookup(f"tracing.langfuse.{name}") for name in ("host", "public_key", "secret_key"))


def _expanded(value: object, name: str) -> str:
    def variable(found: re.Match[str]) -> str:
        if not os.environ.get(found[1]):
            raise _in_settings(name).refusal(f"uses {found[0]}, which is not set", "export it")
        return os.environ[found[1]]

    return re.sub(r"\$\{(\w+)\}", variable, str(value)).strip()


def _setting(name: str) -> str:
    return _expanded(settings.text(name), name)


def _from_settings() -> Destination:
    setting = settings.lookup("tracing.headers")
    given = setting[0] if setting else {}
    if not isinstance(given, dict):
        raise _in_settings("tracing.headers").refusal(
            "is not a mapping", "give one `Name: value` on each line below it"
        )
    pairs = {str(name): _expanded(value, "tracing.headers") for name, value in given.items() if value is not None}
    headers = _checked_headers(pairs, _in_settings("tracing.headers"))
    if not settings.lookup("tracing.endpoint"):
        host, public, secret = (_setting(f"tracing.langfuse.{name}") for name in ("host", "public_key", "secret_key"))
        if not (public and secret):
            raise _in_settings("tracing.langfuse").refusal(
                "lacks a key", "give both public_key and secret_key below it"
            )
        found = _langfuse(host, public, secret, _in_settings("tracing.langfuse.host"))
        return Destination(found.url, {**found.headers, **headers})
    if _has_langfuse():
        raise _in_settings("tracing").refusal("has both endpoint and langfuse", "keep one")
    return Destination(_traces_url(_setting("tracing.endpoint"), _in_settings("tracing.endpoint")), headers)


def _from_environment() -> Destination:
    def variable(name: str) -> str:
        return os.environ.get(name, "").strip()

    if (public := variable("LANGFUSE_PUBLIC_KEY")) and (secret := variable("LANGFUSE_SECRET_KEY")):
        name = "LANGFUSE_BASE_URL" if variable("LANGFUSE_BASE_URL") else "LANGFUSE_HOST"
        return _langfuse(variable(name), public, secret, Source(name))
    if variable(name := "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"):
        url = _checked_url(variable(name), Source(name))
    elif variable(name := "OTEL_EXPORTER_OTLP_ENDPOINT"):
        url = _traces_url(variable(name), Source(name))
    else:
        raise Refusal("tracing is off", f"set tracing.endpoint or tracing.langfuse in {config_file()}")
    name = "OTEL_EXPORTER_OTLP_TRACES_HEADERS"
    name = name if variable(name) else "OTEL_EXPORTER_OTLP_HEADERS"
    pairs = [pair.partition("=") for pair in variable(name).split(",") if pair.strip()]
    headers = {key.strip(): unquote(value).strip() for key, _, value in pairs}
    return Destination(url, _checked_headers(headers, Source(name)))


def _langfuse(host: str, public: str, secret: str, source: Source) -> Destination:
    base = _checked_url(host or LANGFUSE_CLOUD, source).partition(LANGFUSE_PATH)[0].rstrip("/")
    token = base64.b64encode(f"{public}:{secret}".encode(errors="replace")).decode()
    headers = {"Authorization": f"Basic {token}", "x-langfuse-ingestion-version": "4"}
    return Destination(base + LANGFUSE_PATH + TRACES_PATH, headers)


def _traces_url(base: str, source: Source) -> str:
    parts = urlsplit(_checked_url(base, source))
    return parts._replace(path=parts.path.rstrip("/").removesuffix(TRACES_PATH) + TRACES_PATH).geturl()


def _checked_url(url: str, source: Source) -> str:
    if "@" in url.partition("?")[0]:
        raise source.refusal("holds a user name or password", "give it as an Authorization header instead")
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and re.fullmatch(r"[!-~]+", url):
            parts.hostname.encode("idna")
            return url
    except ValueError:
        pass
    raise source.refusal(f"is {url.partition('?')[0]!r}", "use an address such as http://localhost:4318")


def _checked_headers(headers: dict[str, str], source: Source) -> dict[str, str]:
    for number, (name, value) in enumerate(headers.items(), 1):
        # The message gives only the position, since either half may be a key.
        if not re.fullmatch(r"[\w.-]+", name, re.ASCII) or not re.fullmatch(r"[ -~]+", value):
            problem = f"{source.name}: header {number} is not valid"
            raise Refusal(problem, "give it a name and a one-line ASCII value", path=source.file or "")
    return headers
