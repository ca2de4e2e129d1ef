"""What a stored chat proves about a letter, and says about the chat."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from axiowl.providers.edge import Report, Seen
from axiowl.providers.vscode import chat_log, chat_proof
from axiowl.providers.vscode.chat_log import TurnState
from tests.providers.vscode.chats import append, lines, push, put, request, snapshot, store

TEXT = "[AxiOwl message 1]\nhello"
ENTERED = Report(Seen.IN_TRANSCRIPT)


@pytest.fixture
def file(sandbox):
    return store(sandbox, "chat.jsonl", snapshot(request("earlier")))


def follow(file, mark):
    mark |= json.loads(json.dumps(mark))  # as the store keeps it
    return chat_proof.follow(file, TEXT, mark)


def test_proof_rises_from_nothing_to_the_end_of_the_letters_own_turn(file):
    mark = chat_proof.mark(file) | {"place": 1}
    assert follow(file, mark) == []
    append(file, push("requests", items=[request(TEXT, state=0, answer="")]))
    append(file, put("requests", 0, "modelState", to={"value": 1}))
    assert follow(file, mark) == [ENTERED]
    append(file, put("requests", 1, "modelState", to={"value": 4}))
    assert follow(file, mark) == [ENTERED]
    parts = [{"value": "Done."}, {"kind": "thinking", "value": "private"}]
    append(file, push("requests", 1, "response", items=parts))
    append(file, put("requests", 1, "modelState", to={"value": 1}))
    assert follow(file, mark) == [ENTERED, Report(Seen.TURN_ENDED, "", "Done.")]


def test_a_letter_whose_write_was_cut_off_is_still_followed_to_its_end(file):
    mark = chat_proof.mark(file)
    append(file, push("requests", items=[request(TEXT, state=0), request("next", state=0)]))
    append(file, put("requests", 2, "modelState", to={"value": 2}))
    assert follow(file, mark) == [ENTERED]
    append(file, put("requests", 1, "modelState", to={"value": 1}))
    assert follow(file, mark)[-1].seen is Seen.TURN_ENDED


@pytest.mark.parametrize(
    "ending", [{"state": 2}, {"state": 3}, {"result": {"errorDetails": {"message": "quota"}}}]
)
def test_a_cancelled_or_failed_turn_is_no_answer(file, ending):
    mark = chat_proof.mark(file)
    append(file, push("requests", items=[request(TEXT, **ending)]))
    assert [report.seen for report in follow(file, mark)] == [Seen.IN_TRANSCRIPT, Seen.TURN_FAILED]


def test_the_text_in_a_draft_a_queue_an_answer_or_a_longer_prompt_proves_nothing(file):
    mark = chat_proof.mark(file)
    append(
        file,
        put("inputState", "inputText", to=TEXT),
        push("pendingRequests", items=[{"request": request(TEXT)}]),
        push("requests", items=[request(f"What is {TEXT}", answer=TEXT)]),
    )
    assert follow(file, mark) == []


def test_a_half_written_edit_counts_once_it_is_whole(file):
    mark, edit = chat_proof.mark(file), lines(push("requests", items=[request(TEXT, state=0)]))
    with file.open("a", buffering=1) as log:
        print(edit[:40], end="", file=log, flush=True)
        assert follow(file, mark) == []
        log.write(edit[40:])
    assert follow(file, mark) == [ENTERED]


def test_proof_survives_the_log_being_folded_into_a_longer_snapshot(file):
    mark = chat_proof.mark(file) | {"place": 1}
    file.write_text(
        lines(snapshot(request("earlier" * 100), request("more"), request(TEXT, state=0)))
    )
    assert follow(file, mark) == [ENTERED]
    append(file, put("requests", 2, "modelState", to={"value": 1}))
    assert follow(file, mark)[-1].seen is Seen.TURN_ENDED


def test_what_stood_before_the_write_is_not_read_again(file):
    append(file, push("requests", items=[request(TEXT)]))
    assert follow(file, chat_proof.mark(file) | {"place": 2}) == []


def test_an_old_json_chat_gives_proof_too(sandbox):
    file = store(sandbox, "chat.json", snapshot()["v"])
    mark = chat_proof.mark(file)
    file.write_text(json.dumps(snapshot(request(TEXT))["v"]))
    assert follow(file, mark)[-1] == Report(Seen.TURN_ENDED, "", "ok")


def test_the_newest_edits_tell_the_state_the_permissions_and_the_queue(file):
    def reading():
        readers = chat_log.last_turn_state, chat_log.permission_level, chat_log.has_queued_prompts
        return tuple(read(file) for read in readers)

    assert reading() == (TurnState.COMPLETE, None, False)
    asked = request("go", state=0, modeInfo={"permissionLevel": "default"})
    append(file, push("requests", items=[asked]), push("pendingRequests", items=[{"id": 1}]))
    assert reading() == (TurnState.RUNNING, "default", True)
    append(
        file,
        put("requests", 1, "modelState", to={"value": 4}),
        put("inputState", "permissionLevel", to="autopilot"),
        {"kind": 2, "k": ["pendingRequests"], "i": 0},
    )
    assert reading() == (TurnState.NEEDS_INPUT, "autopilot", False)


def test_only_a_later_prompt_that_is_no_letter_was_typed_by_a_person(file):
    append(file, push("requests", items=[request(TEXT, timestamp=1_900_000_000_000)]))
    assert not chat_log.prompted_since(file, 1_850_000_000)
    assert chat_log.prompted_since(file, 1_750_000_000)


WORDS = st.sampled_from(
    [
        "kind",
        "k",
        "v",
        "i",
        "requests",
        "pendingRequests",
        "customTitle",
        "message",
        "text",
        "modelState",
        "value",
        "response",
        "result",
        "requestId",
        "timestamp",
        "inputState",
        "permissionLevel",
        "modeInfo",
    ]
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 5) | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=4),
    max_leaves=12,
)
PATHS = st.lists(WORDS | st.integers(0, 1), max_size=3) | st.just(["requests"])
ROWS = st.fixed_dictionaries({"kind": st.integers(0, 3), "k": PATHS, "v": VALUES, "i": VALUES})


@settings(max_examples=150)
@given(st.lists((ROWS | VALUES).map(lines).map(str.encode) | st.binary(max_size=20), max_size=6))
def test_no_file_breaks_a_reader_or_proves_a_letter_that_it_lacks(file, pieces):
    file.write_bytes(lines(snapshot()).encode() + b"".join(pieces))
    assert follow(file, {"place": 0}) == []
    assert isinstance(chat_log.heading(file).title, str | None)
    assert chat_log.last_turn_state(file) in (None, *TurnState)
    assert isinstance(chat_log.permission_level(file), str | None)
    assert chat_log.has_queued_prompts(file) in (True, False)
    assert not chat_log.prompted_since(file, 100)
