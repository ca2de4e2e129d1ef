"""Matching an MCP call, which names no chat, with what the `preToolUse` hook saw."""

import os
import time

import pytest

from axiowl.providers.cursor import hook, notes
from axiowl.providers.cursor.editor import EditorEdge
from axiowl.providers.edge import Caller
from tests.rig import Tool
from tests.rig.harnesses.cursor import CursorCli

ARGUMENTS = {"to": "web", "body": "naïve"}


def tell(event, chat_id, **payload):
    hook.answer(event, {"conversation_id": chat_id, **payload}, lambda *_: None)


def announce(chat_id, arguments=ARGUMENTS):
    tell("preToolUse", chat_id, tool_name="MCP:axiowl_send_message", tool_input=arguments)


def caller(arguments=ARGUMENTS):
    call = Caller("cursor-vscode", os.environ, {}, "axiowl_send_message", arguments)
    return EditorEdge().identify(call)


def test_an_announcement_vouches_for_one_call_with_those_arguments():
    announce("one")
    announce("two", {"to": "web", "body": "other"})
    assert caller(ARGUMENTS | {"body": "never announced"}) is None
    assert caller() == "one"
    assert caller() is None


def test_the_same_call_from_two_chats_is_nobodys_until_one_turn_ends():
    announce("one")
    announce("two")
    assert caller() is None
    tell("stop", "one", status="aborted")
    assert caller() == "two"


def test_an_old_announcement_vouches_for_nothing(sandbox):
    announce("one")
    (note,) = (sandbox.state / "run" / "cursor-calls").iterdir()
    os.utime(note, (0, 0))
    assert caller() is None


def test_only_a_typed_prompt_counts_as_a_person():
    before = time.time() - 60
    tell("beforeSubmitPrompt", "one", prompt="[AxiOwl message 1]\nhello")
    assert not notes.prompted_since("one", before)
    tell("beforeSubmitPrompt", "one", prompt="hello")
    assert notes.prompted_since("one", before)


@pytest.mark.posix
def test_without_its_hooks_a_cli_chat_is_known_by_the_store_that_it_has_open(sandbox, model):
    harness = CursorCli(sandbox, model).start()
    (sandbox.home / ".cursor" / "hooks.json").unlink()
    _neighbour, session = harness.open(), harness.open()
    (identity,) = harness.run_turn(session, Tool("axiowl_whoami"))
    assert session.id in identity
