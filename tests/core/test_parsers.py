"""Durations, names, addresses and transcript lines, on any input."""

import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from axiowl import settings
from axiowl.cli import output
from axiowl.errors import AxiOwlError, UsageError
from axiowl.providers.plumbing import jsonl
from axiowl.registry import lookup, names


@given(st.integers(0, 999), st.integers(1, 59), st.sampled_from(["", " "]))
def test_a_duration_is_the_sum_of_its_parts(hours, minutes, gap):
    assert settings.parse_duration(f"{hours}H{gap}{minutes}m") == hours * 3600 + minutes * 60


@given(st.text("0123456789smhdw .-e٣"))
def test_any_duration_is_positive_or_refused(text):
    with suppress(UsageError):
        assert 0 < settings.parse_duration(text) < float("inf")


@pytest.mark.parametrize("text", ["", "5", "-1h", "0s", "1e3s", "2h later", "1,5h"])
def test_what_is_no_duration_is_refused(text):
    with pytest.raises(UsageError):
        settings.parse_duration(text)


@given(st.text())
def test_a_names_key_is_its_own_key_and_any_title_is_one_printable_line(text):
    assert names.key_of(names.key_of(text)) == names.key_of(text)
    title = names.tidied(text) or ""
    assert "\n" not in title
    assert len(title) <= 200


def test_any_address_finds_its_agent_or_gives_an_error(desk):
    desk.mailbox("ci")

    @given(
        st.lists(st.sampled_from(["ci", "@", "local", " ", "%", "\0"]) | st.text(max_size=3)).map(
            "".join
        )
    )
    def check(address):
        with suppress(AxiOwlError):
            assert names.key_of(lookup.find(address).display_name) in names.key_of(address)

    check()
    assert lookup.find(" CI @ Local").display_name == "ci"


@given(st.text())
def test_printed_text_holds_no_control_characters(text):
    assert not any(
        ord(c) < 32 or 127 <= ord(c) < 160 for c in set(output.safe(text)) - {"\n", "\t"}
    )


def test_transcript_rows_are_read_once_however_they_are_cut_or_damaged(sandbox):
    rows = st.dictionaries(st.text(max_size=3), st.text(), max_size=3)
    noise = st.binary(max_size=9).map(lambda junk: b"\xff!" + junk.replace(b"\n", b""))

    @given(st.lists(rows | noise), st.integers(0, 300))
    def check(lines, cut):
        data = b"".join(
            (json.dumps(x).encode() if isinstance(x, dict) else x) + b"\n" for x in lines
        )
        path, mark, read = sandbox.tmp / "transcript", {}, []
        for part in (data[:cut], data, data):
            path.write_bytes(part)
            read += jsonl.new_rows(path, mark)
        assert read == [line for line in lines if isinstance(line, dict)]
        assert list(jsonl.rows_backwards(path)) == read[::-1]

    check()
