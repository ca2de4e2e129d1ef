"""Whatever a settings file holds, an edit keeps all the rest, and taking it back restores it."""

import json
import tomllib
from pathlib import Path

import pytest
import tomlkit
from hypothesis import given, settings
from hypothesis import strategies as st

from axiowl.providers.integration import AddItem, SetKey
from axiowl.setup.document import Document
from axiowl.setup.entries import Entries
from axiowl.setup.record import EditedFile

JSON, TOML = Path("settings.json"), Path("config.toml")
SERVER = {"command": "C:\\Pro gram\\é.exe", "args": ["mcp"], "env": {"HOME": "/a"}}

words = st.sampled_from(["a", "b c", "é☃", "//x", "/*", "*/", '"', "\\", ",]", ",}", "#", "[a]"])
scalars = st.booleans() | st.integers(-9, 9) | words
values = st.recursive(
    scalars,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(words, inner, max_size=2),
    max_leaves=4,
)
others = st.dictionaries(words, values, max_size=2)
user_settings = st.builds(
    lambda own, shared: own | shared,
    others,
    st.fixed_dictionaries({}, optional={"servers": others, "allow": st.lists(words, max_size=2)}),
)
gaps = st.sampled_from(["", "", " ", "\n  ", "\n\t", ' // KEEP "a", ]\n', " /* KEEP // {\n */ "])


def spelled_loosely(value, draw):
    if not isinstance(value, dict | list):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, dict):
        labelled, brackets = [(json.dumps(k) + ":" + draw(gaps), v) for k, v in value.items()], "{}"
    else:
        labelled, brackets = [("", item) for item in value], "[]"
    members = [draw(gaps) + key + spelled_loosely(v, draw) + draw(gaps) for key, v in labelled]
    trailing = "," * (bool(members) and draw(st.booleans()))
    return brackets[0] + ",".join(members) + trailing + draw(gaps) + brackets[1]


def as_saved(text, draw):
    newline, mark = draw(st.sampled_from(["\n", "\r\n"])), draw(st.sampled_from(["", "\ufeff"]))
    return (mark + text.replace("\n", newline)).encode()


def edit(file, content, record, *wanted):
    document = Document(file, content)
    list(Entries(file, document, record).reconcile(wanted, ()))
    return document.content


def check_kept(before, after):
    assert after.count(b"KEEP") == before.count(b"KEEP")
    assert after.startswith(b"\xef\xbb\xbf") == before.startswith(b"\xef\xbb\xbf")
    assert after.count(b"\r\n") == (after.count(b"\n") if b"\r\n" in before else 0)


def with_server(data, server=SERVER):
    return data | {"servers": data.get("servers", {}) | {"axiowl": server}}


def server_entry(file, server=SERVER):
    return SetKey(file, ("servers", "axiowl"), server, "")


@settings(max_examples=120)
@given(user_settings, st.data())
def test_json_with_comments_and_trailing_commas_keeps_everything_else(data, drawn):
    before = as_saved(drawn.draw(gaps) + spelled_loosely(data, drawn.draw) + "\n", drawn.draw)
    wanted, record = (server_entry(JSON), AddItem(JSON, ("allow",), "ours", "")), EditedFile()

    after = edit(JSON, before, record, *wanted)
    expected = with_server(data) | {"allow": [*data.get("allow", []), "ours"]}
    assert Document(JSON, after).get(()) == expected
    check_kept(before, after)
    assert edit(JSON, after, record, *wanted) == after

    restored = edit(JSON, after, record)
    assert Document(JSON, restored).get(()) == data
    check_kept(before, restored)
    assert restored.translate(None, b" \t\r\n") == before.translate(None, b" \t\r\n")


@settings(max_examples=120)
@given(user_settings, st.sampled_from([None, 2, 4, "\t"]), st.data())
def test_plain_json_stays_plain_and_comes_back_to_the_byte(data, indent, drawn):
    before = as_saved(json.dumps(data, indent=indent) + "\n", drawn.draw)
    record = EditedFile()
    after = edit(JSON, before, record, server_entry(JSON), AddItem(JSON, ("allow",), "ours", ""))
    assert json.loads(after)["servers"]["axiowl"] == SERVER
    assert edit(JSON, after, record) == before


@settings(max_examples=120)
@given(user_settings, st.booleans(), st.data())
def test_toml_keeps_everything_else_through_a_move_and_comes_back_to_the_byte(data, ends, drawn):
    remarks = st.sampled_from(["", "", "\n", "# KEEP [a]\n"])
    lines = tomlkit.dumps(data).splitlines(keepends=True)
    text = "".join(drawn.draw(remarks) + line for line in [*lines, ""])
    data, before = tomllib.loads(text), as_saved(text if ends else text.rstrip(), drawn.draw)
    record, moved = EditedFile(), {"command": "/new", "env": {"HOME": "/b"}, "tools": {"t": {}}}

    after = before
    for server in (SERVER, moved):
        after = edit(TOML, after, record, server_entry(TOML, server))
        assert tomllib.loads(after.decode("utf-8-sig")) == with_server(data, server)
        check_kept(before, after)
    assert edit(TOML, after, record) == before


@pytest.mark.parametrize(
    "text",
    [
        'servers = { other = { command = "x" } } # KEEP\n',
        "servers = {}\n",
        'servers.other.command = "x" # KEEP\n[z]\n',
        '[servers.a]\n[z]\n# KEEP\n[servers.b]\nnote = """\n[servers.axiowl]\n"""\n',
        '[servers]\naxiowl = { command = "mine" } # KEEP\n',
        '[servers."axiowl"] # KEEP\ncommand = "mine"\n\n# KEEP\n[z]\n',
    ],
)
def test_each_way_to_spell_a_toml_table_can_be_edited(text):
    record = EditedFile()
    after = edit(TOML, text.encode(), record, server_entry(TOML))
    assert tomllib.loads(after.decode()) == with_server(tomllib.loads(text))
    restored = edit(TOML, after, record)
    assert tomllib.loads(restored.decode()) == tomllib.loads(text)
    check_kept(text.encode(), restored)


def test_a_comment_on_the_table_after_ours_outlives_ours():
    record, later = EditedFile(), b"\n# about z\n[z]\n"
    after = edit(TOML, b"a = 1\n", record, server_entry(TOML))
    assert edit(TOML, after + later, record) == b"a = 1\n" + later


def test_of_two_json_members_with_one_key_the_one_that_counts_is_edited():
    after = edit(JSON, b'{"servers": {"a": 1}, "servers": {}}', EditedFile(), server_entry(JSON))
    assert json.loads(after) == with_server({})


@pytest.mark.parametrize(
    "content",
    [b"{", b"[]", b"{,}", b'{"a": 1,,}', b'{"a": 1} /*', b'{"servers": []}', "{}".encode("utf-16")],
)
def test_json_that_is_broken_or_of_another_shape_is_refused(content):
    with pytest.raises(ValueError):
        edit(JSON, content, EditedFile(), server_entry(JSON))
