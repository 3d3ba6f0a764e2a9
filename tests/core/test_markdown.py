"""All ordinary Markdown reads alike."""

import pytest

from parley import markdown


def headings(text):
    return [(found.level, found.title, found.body) for found in markdown.sections(text) if found.level > 1]


def test_underlined_headings_are_sections():
    text = "Title\n=====\n\nStatus\n---\nAccepted\n\nD1: Redis\n---\n\nFast\n\n2. Context\n----------\nLoad"
    assert markdown.title(text) == "Title"
    assert headings(text) == [(2, "Status", "Accepted"), (2, "D1: Redis", "Fast"), (2, "2. Context", "Load")]
    assert markdown.section(text, "status").body_start == 5
    assert headings(markdown.uniform(text)) == headings(text)
    assert markdown.uniform(text).count("\n") == text.count("\n")
    assert markdown.nested("A\n===\ntext", 2) == "### A\n\ntext"


@pytest.mark.parametrize(
    "text",
    [
        "---\n# a comment\nstatus: accepted\n---\n",
        "---\ntags:\n- a\n\ndraft:\n---",
        "- item\n---",
        "1. item\n---",
        "- item\n\n  more\n---",
        "**Status**: Accepted\n-----",
        "Status: Accepted\n---",
        "text\n\n---",
        "A sentence.\n---",
        "a | b\n--- | ---",
        "| a |\n---",
        "> quote\n---",
        "```\ncode\n---\n```",
        "text\n```\ncode\n```\n---",
    ],
)
def test_other_dashes_make_no_heading(text):
    assert markdown.sections(text) == []


def test_prose_between_rules_is_not_front_matter():
    assert headings("---\n## Decision: Redis\n\nWhy: fast\n\n---\n")[0][1] == "Decision: Redis"


def test_tables_need_no_outer_pipes():
    expected = [[{"a": "1", "b": "x|y"}, {"a": "2", "b": "z"}]]
    assert list(markdown.tables("| A | B |\n|-|-|\n| 1 | x\\|y |\n| 2 | z |\n")) == expected
    assert list(markdown.tables("A | B\n:-- | --:\n1 | x\\|y\n2 | z |\n- a | b")) == expected
    assert list(markdown.tables("use a | b\nor c | d")) == []


@pytest.mark.parametrize(
    "text",
    [
        "- Redis: fast, but note: one more service\n- Files",
        "- Redis: fast, but\n  note: one more\n  service\n- Files",
        "- Redis: fast, but\nnote: one more\nservice\n- Files\n\nAfter.",
        "1. Redis: fast, but\n\n   note: one more service\n\n   - nested\n     and wrapped\n\n2. Files\n\n* * *",
        "  * Redis: fast, but note:\n    one more service\n  * Files\n## Next",
    ],
)
def test_list_items_are_whole(text):
    assert markdown.bullets(text) == ["Redis: fast, but note: one more service", "Files"]


def test_field_values_are_whole():
    text = "**Status**: Superseded by\n[ADR 5](https://example.com/5)\nDate: today  \nProse\n\n> Why: it is\n> 很\n> 快"
    expected = {"status": "Superseded by [ADR 5](https://example.com/5)", "date": "today", "why": "it is 很快"}
    assert markdown.fields(text) == expected
    assert markdown.fields("Status: Accepted\nIt was rejected once.") == {"status": "Accepted"}


def test_reference_links_are_resolved_in_place():
    text = "[a][One], [one][] and [ONE], not `[one]`, \\[one] or [two]\n\n[one]: <x y.md> 'T'\n[spare]: z.md\n"
    inline = "[a](<x y.md>), [one](<x y.md>) and [ONE](<x y.md>), not `[one]`, \\[one] or [two]\n\n\n[spare]: z.md\n"
    assert markdown.resolved(text) == inline
    assert markdown.links(text) == ["x y.md"] * 3
    assert markdown.links("<https://example.com/a#b> `[a](b)` [`c`](d.md 'T')") == ["https://example.com/a", "d.md"]


def test_plain_drops_markup_but_not_code():
    text = r"[![CI](ci.svg)](ci) **a** \<b> `c\*d **e** [f](g)` <https://example.com>"
    assert markdown.plain(text) == r"CI a <b> c\*d **e** [f](g) https://example.com"
    assert markdown.key(":white_check_mark: Confirmed") == "confirmed"


def test_inline_escapes_nothing_in_a_code_span():
    words = r"`Vec<T>` or ``a`[0]\n`` not <b> or `<i>"
    assert markdown.inline(words) == r"`Vec<T>` or ``a`[0]\n`` not \<b> or \`\<i>"
    assert markdown.plain(markdown.inline(words)) == r"Vec<T> or a`[0]\n not <b> or `<i>"
