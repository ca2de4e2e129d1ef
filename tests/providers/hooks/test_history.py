"""Proof from the transcripts of Cursor and Antigravity."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from axiowl.providers.antigravity import transcript as antigravity
from axiowl.providers.cursor import transcript as cursor
from axiowl.providers.edge import Letter, Seen
from axiowl.providers.plumbing import history

LETTER = Letter("id-1", "[AxiOwl message id-1]\r\nRun the tests.\n", None, "operator")
ENDED = {"type": "turn_ended", "status": "success"}


def said(role, text):
    return {"role": role, "message": {"content": [{"type": "text", "text": text}]}}


def step(source, kind, content, **more):
    return {"source": source, "type": kind, "status": "DONE", "content": content, **more}


def lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def seen(reader, *rows):
    return [report.seen for report in history.follow(reader.steps(reversed(rows)), LETTER)]


def test_a_letter_is_found_where_cursor_overwrote_the_end_of_the_turn_before(tmp_path):
    file, before = tmp_path / "chat.jsonl", (said("user", "hi"), said("assistant", "hello"))
    file.write_text(lines(*before, ENDED))
    mark = history.mark_of(file)
    file.write_text(lines(*before, said("user", LETTER.text), said("assistant", "done"), ENDED))
    entered, ended = history.observe(file, cursor.steps, LETTER, mark)
    assert (entered.seen, ended.seen, ended.last_words) == (
        Seen.IN_TRANSCRIPT,
        Seen.TURN_ENDED,
        "done",
    )


def test_a_half_written_line_proves_nothing_until_it_is_whole(tmp_path):
    file, whole = tmp_path / "chat.jsonl", lines(said("user", LETTER.text))
    mark = history.mark_of(file)
    file.write_text("\0\0 damaged\n" + whole[:-5])
    assert history.observe(file, cursor.steps, LETTER, mark) == []
    file.write_text("\0\0 damaged\n" + whole)
    assert history.observe(file, cursor.steps, LETTER, mark)[0].seen is Seen.IN_TRANSCRIPT


def test_a_letter_is_found_behind_megabytes_of_later_output(tmp_path):
    file = tmp_path / "steps.jsonl"
    mark = history.mark_of(file)
    output = [step("MODEL", "GENERIC", "x" * 100_000)] * 60
    file.write_text(lines(step("SYSTEM_SDK", "USER_INPUT", LETTER.text), *output))
    assert history.observe(file, antigravity.steps, LETTER, mark)[0].seen is Seen.IN_TRANSCRIPT


def test_a_later_prompt_shows_that_cursors_turn_ended():
    rows = said("user", LETTER.text), said("assistant", "done")
    assert seen(cursor, *rows) == [Seen.IN_TRANSCRIPT]
    assert seen(cursor, *rows, said("user", "next")) == [Seen.IN_TRANSCRIPT, Seen.TURN_ENDED]
    assert seen(cursor, *rows, ENDED | {"status": "aborted"})[-1] is Seen.TURN_FAILED


def test_antigravitys_turn_ends_only_with_a_finished_answer_that_calls_no_tool():
    letter, answer = (
        step("SYSTEM", "SYSTEM_MESSAGE", LETTER.text),
        ("MODEL", "PLANNER_RESPONSE", "a"),
    )
    unfinished = step(*answer, tool_calls=[{}]), step(*answer, status="GENERATING")
    assert seen(antigravity, step(*answer), letter, *unfinished) == [Seen.IN_TRANSCRIPT]
    assert seen(antigravity, letter, *unfinished, step(*answer))[-1] is Seen.TURN_ENDED


@pytest.mark.parametrize(
    ("reader", "row"),
    [
        (cursor, said("assistant", LETTER.text)),
        (cursor, said("user", "In reply to id-1")),
        (cursor, said("user", LETTER.text[:-8])),
        (antigravity, step("MODEL", "PLANNER_RESPONSE", LETTER.text)),
        (antigravity, step("MODEL", "GENERIC", LETTER.text)),
        (antigravity, step("SYSTEM_SDK", "EPHEMERAL_MESSAGE", LETTER.text)),
    ],
)
def test_a_quotation_a_mention_or_a_part_is_no_proof(reader, row):
    assert seen(reader, row, ENDED) == []


def test_only_a_typed_prompt_counts_as_a_person_in_antigravity(tmp_path):
    def typed(text, at):
        content = f"<USER_REQUEST>\n{text}\n</USER_REQUEST>"
        return step("USER_EXPLICIT", "USER_INPUT", content, created_at=f"1970-01-01T00:00:{at}Z")

    file = tmp_path / "steps.jsonl"
    file.write_text(lines(typed("hello", 20), typed(LETTER.text, 40)))
    assert antigravity.prompted_since(file, 10)
    assert not antigravity.prompted_since(file, 30)


KEYS = st.sampled_from(["role", "message", "content", "text", "type", "source", "status"])
WORDS = ["user", "assistant", "turn_ended", "error", "SYSTEM", "SYSTEM_MESSAGE", "DONE", "id-1"]
VALUES = st.recursive(
    st.none() | st.integers() | st.sampled_from(WORDS),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=4),
    max_leaves=6,
)


@given(st.lists(st.dictionaries(KEYS, VALUES), max_size=4))
def test_rows_of_any_shape_neither_prove_a_letter_nor_hide_one(rows):
    assert seen(cursor, *rows) == seen(antigravity, *rows) == []
    assert seen(cursor, said("user", LETTER.text), *rows)[0] is Seen.IN_TRANSCRIPT
    injected = step("SYSTEM_SDK", "USER_INPUT", LETTER.text)
    assert seen(antigravity, injected, *rows)[0] is Seen.IN_TRANSCRIPT
