"""Editing JSON in place gives the same values as editing the parsed data, and keeps the comments."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from parley import Refusal
from parley.hosts import jsonc

WORDS = st.text('a名/*"\\,:]} ', max_size=5)
VALUES = st.recursive(
    st.none() | st.integers() | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=5,
)
GAPS = st.sampled_from(["", " ", "\n  ", "\r\n\t", ' // NOTE "],\n', "/* NOTE }, */"])


@st.composite
def documents(draw):
    """An object that holds a list, with blanks and comments between all their tokens."""
    items = draw(st.lists(VALUES, max_size=3))
    inner = [token for item in items for token in (json.dumps(item), ",")][:-1]
    return items, "".join(draw(GAPS) + token for token in ["{", '"list"', ":", "[", *inner, "]", "}", ""])


@given(documents(), VALUES)
def test_what_is_added_can_be_read_replaced_and_removed(document, value):
    items, text = document
    longer = jsonc.append(jsonc.append(text, ["list"], value), [], 0, "key")
    assert jsonc.load(jsonc.replace(longer, ["key"], value)) == {"list": [*items, value], "key": value}
    back = jsonc.remove(jsonc.remove(longer, ["key"]), ["list", len(items)])
    assert "".join(back.split()) == "".join(text.split())
    assert jsonc.load(back) == {"list": items}


@given(documents(), st.integers(0, 2))
def test_removing_any_item_keeps_the_rest_and_every_comment(document, index):
    items, text = document
    if index < len(items):
        shorter = jsonc.remove(text, ["list", index])
        assert jsonc.load(shorter) == {"list": items[:index] + items[index + 1 :]}
        assert shorter.count("NOTE") == text.count("NOTE")


@pytest.mark.parametrize("text", ["{} /* open", '{"a": 1,}', "[" * 100_000, '{"a": "open', "{'a': 1}"], ids=range(5))
def test_what_no_host_can_parse_is_refused(text):
    with pytest.raises(Refusal):
        jsonc.load(text)
