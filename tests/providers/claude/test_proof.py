"""What a transcript proves, and what it does not. The rows are a stand-in's."""

import json
import uuid

import pytest
from hypothesis import given
from hypothesis import strategies as st

from axiowl.providers.claude import frames
from axiowl.providers.edge import Seen
from tests.providers.claude.stand_in import (
    TURN_END,
    StandIn,
    answer,
    letter,
    notice,
    queued,
    read,
    said,
)
from tests.rig import eventually

pytestmark = pytest.mark.posix


def seen(reports):
    return [report.seen for report in reports]


def test_an_inbox_that_reads_and_never_confirms_proves_nothing(edge, claude):
    sent = letter()
    with edge.route(claude.target, edge.look(claude.target)) as route:
        assert seen(route.write(sent)) == [Seen.UNVERIFIED]
    assert edge.observe(claude.target, sent, route.mark) == []


def test_proof_rises_from_queued_to_read_to_the_end_of_that_turn(claude, write):
    frame, observe = write()
    claude.append(queued(frame), said("an earlier turn"), TURN_END)
    assert seen(observe()) == [Seen.ACCEPTED]
    claude.append(read(frame), said("Looking.", "tool_use"))
    assert seen(observe()) == [Seen.IN_TRANSCRIPT]
    claude.append(said("All pass."), said("a sub-agent", isSidechain=True), TURN_END, said("Next."))
    assert [(r.seen, r.last_words) for r in observe()] == [(Seen.TURN_ENDED, "All pass.")]


def test_a_letter_that_joins_a_running_turn_is_read(claude, write):
    frame, observe = write()
    joined = {"type": "queued_command", "prompt": frame["message"]["content"]}
    claude.append({"type": "attachment", "attachment": joined | {"origin": read(frame)["origin"]}})
    assert seen(observe()) == [Seen.IN_TRANSCRIPT]


def test_the_text_quoted_elsewhere_or_the_id_without_the_text_is_no_proof(claude, write):
    frame, observe = write()
    text = frame["message"]["content"]
    claude.append(said(text), claude.typed(text), {"type": "api-request-blob", "content": text})
    claude.append(read(frame, message={"content": text[:-40]}), read(frame, isSidechain=True))
    claude.append(TURN_END)
    assert observe() == []


def test_a_half_written_row_counts_once_it_is_whole(claude, write):
    frame, observe = write()
    claude.append()
    line = json.dumps(read(frame)) + "\n"
    claude.transcript.write_text(line[:-9])
    assert observe() == []
    claude.transcript.write_text(line)
    assert seen(observe()) == [Seen.IN_TRANSCRIPT]


def test_only_what_follows_the_write_is_read(edge, claude):
    sent = letter()
    row = read({"msg_id": sent.message_id, "message": {"content": sent.text}})
    claude.append(row)
    with edge.route(claude.target, edge.look(claude.target)) as route:
        assert edge.observe(claude.target, sent, route.mark) == []
    claude.append(row)
    assert seen(edge.observe(claude.target, sent, route.mark)) == [Seen.IN_TRANSCRIPT]


def test_a_session_without_a_window_ends_its_turn_by_going_idle(claude, write):
    frame, observe = write()
    claude.publish(status="busy")
    claude.append(read(frame), said("Done."))
    assert seen(observe()) == [Seen.IN_TRANSCRIPT]
    claude.publish(status="idle")
    assert seen(observe()) == [Seen.TURN_ENDED]


def test_a_session_that_closes_in_mid_turn_has_failed_it(claude, write):
    frame, observe = write()
    claude.append(read(frame), said("Looking.", "tool_use"))
    claude.record_file.unlink()
    (ending,) = eventually(lambda: [r for r in observe() if r.seen is not Seen.IN_TRANSCRIPT])
    assert (ending.seen, ending.last_words) == (Seen.TURN_FAILED, "Looking.")


@pytest.mark.parametrize(
    ("statuses", "expected"), [(["held"], [Seen.REFUSED]), (["held", "delivered"], []), ([], [])]
)
def test_only_a_letter_still_held_is_certainly_lost_with_its_process(
    edge, sandbox, statuses, expected
):
    process, sent = sandbox.spawn("sleep", "600"), letter()
    claude = StandIn(sandbox, process.pid)
    claude.append(claude.typed("hi"))
    with edge.route(claude.target, edge.look(claude.target)) as route:
        route.write(sent)
    (frame,) = eventually(lambda: claude.frames)
    answer(frame, *(notice(frame, status) for status in statuses))
    assert edge.observe(claude.target, sent, route.mark) == []
    process.kill()
    process.wait()
    assert seen(edge.observe(claude.target, sent, route.mark)) == expected
    claude.close_inbox()


def test_text_in_the_conversation_that_replaced_its_own_is_misdelivered(claude, write):
    frame, observe = write()
    claude.id = str(uuid.uuid4())
    claude.publish()
    claude.append(read(frame), said("ok"), TURN_END)
    (report,) = observe()
    assert report.seen is Seen.MISDELIVERED
    assert claude.id in report.detail


FIELDS = (
    "type message content origin msg_id kind attachment prompt operation subtype cwd timestamp "
    "text stop_reason customTitle gitBranch turnOrigin action status orig_msg_id"
)
KEYS = st.sampled_from(FIELDS.split())
WORDS = st.sampled_from(["user", "assistant", "queue-operation", "enqueue", "human", "control"])
VALUES = st.recursive(
    st.none() | st.integers() | WORDS | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=4),
    max_leaves=8,
)
LINES = st.binary(max_size=20) | st.dictionaries(KEYS, VALUES).map(lambda r: json.dumps(r).encode())


@pytest.mark.parametrize("already_read", [False, True])
@given(lines=st.lists(LINES, max_size=5))
def test_no_rubbish_breaks_a_parser_or_passes_for_delivery(edge, claude, already_read, lines):
    claude.append()
    claude.transcript.write_bytes(b"\n".join([*lines, b""]))
    mark = {"pid": claude.pid, "seat": "", "read": already_read}
    reports = edge.observe(claude.target, letter(), mark)
    assert not set(seen(reports)) - ({Seen.TURN_ENDED, Seen.TURN_FAILED} if already_read else set())
    assert len(list(edge.stored(edge.home(), 0))) <= 1
    assert not edge.prompted_since(claude.target, 1e12)
    assert not any(isinstance(frames.parse(line), frames.Notice) for line in lines)
