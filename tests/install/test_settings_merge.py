"""Whatever a host's settings file holds, an install only adds to it and an uninstall takes only that away."""

import json
import os
import tempfile
from pathlib import Path
from unittest import mock

from hypothesis import given, settings
from hypothesis import strategies as st

from parley.hosts import allow_rules, jsonc, registration, table
from parley.install import host_settings
from parley.install.plan import Plan
from parley.install.receipts import Receipt

WORDS = st.text('a名/*"\\,:]} ', max_size=4)
HOOK = st.fixed_dictionaries({"command": WORDS | st.just("discuss.sh")})
GROUPS = st.lists(HOOK | st.fixed_dictionaries({"hooks": st.lists(HOOK, max_size=2)}), max_size=2)
RULES = st.lists(WORDS | st.just("Edit(.discuss/**)"), max_size=3)
VALUES = st.fixed_dictionaries(
    {},
    optional={
        "hooks": st.dictionaries(st.sampled_from(["Stop", "stop", "AfterAgent", "SessionStart", "Other"]), GROUPS),
        "permissions": st.fixed_dictionaries({}, optional={"allow": RULES, "deny": RULES}),
        "version": st.just(1),
        "model": WORDS,
    },
)


@st.composite
def files(draw):
    """A host, and a settings file in any layout that it accepts."""
    host = table.HOSTS[draw(st.sampled_from(["claude-code", "cursor", "gemini", "windsurf"]))]
    indent, ascii_only = draw(st.sampled_from([None, 0, 2, "\t"])), draw(st.booleans())
    lines = json.dumps(draw(VALUES), indent=indent, ensure_ascii=ascii_only).split("\n")
    endings = st.sampled_from(["", " "] if host.hooks.comments is False else ["", ' // NOTE "],', " /* NOTE } */"])
    newline = draw(st.sampled_from(["\n", "\r\n"]))
    mark = draw(st.sampled_from(["", "\ufeff"])) if host.hooks.byte_order_mark else ""
    return host, mark + "".join(line + draw(endings) + newline for line in lines)


def install(site, old):
    plan, new = Plan(), Receipt()
    entries = registration.hook_entries(site) + allow_rules.entries(site, [])[-9:]
    host_settings.install(plan, site, entries, old, new, Receipt(), replace=False)
    plan.carry_out(dry_run=False)
    return entries, new, plan.steps


@settings(max_examples=60)
@given(files(), st.booleans())
def test_an_install_only_adds_and_an_uninstall_only_takes_that_away(file, changed_since):
    host, original = file
    with tempfile.TemporaryDirectory() as home, mock.patch.dict(os.environ, {"HOME": home}, clear=True):
        site = table.Site(host, Path(home, "host"), None)
        path = registration.settings_file(site)
        path.parent.mkdir(parents=True)
        path.write_bytes(original.encode())

        entries, receipt, _ = install(site, Receipt())
        text = path.read_bytes().decode()
        remaining = iter(text)
        assert all(character in remaining for character in original)
        assert all(entry.value in jsonc.get(text, entry.keys) for entry in entries)
        assert install(site, receipt) == (entries, receipt, [])

        if changed_since:
            path.write_bytes(jsonc.append(text, [], "dark", "theme").encode())
        plan = Plan()
        host_settings.uninstall(plan, site, receipt, Receipt())
        plan.carry_out(dry_run=False)
        text = path.read_bytes().decode()

    if changed_since:
        left, wanted = jsonc.load(text), {**jsonc.load(original), "theme": "dark"}
        if host.hooks.version and "version" not in wanted:
            assert left.pop("version") == 1  # The host needs it for whatever else the file now holds.
        assert json.dumps(left) == json.dumps(wanted)
        assert text.count("NOTE") == original.count("NOTE")
    else:
        assert text == original
