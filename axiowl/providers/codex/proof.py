"""What has become of a written message, by the thread's rollout and Codex's queue.

The mark holds `rollout`, its size before the write (`start`) and how far it has been read
(`offset`); `queued`, once Codex is known to have had the message; and the `turn` that read it.
"""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import suppress

from axiowl.model import Json
from axiowl.providers.codex import mentions, owners, rollout, threads
from axiowl.providers.codex.home import database
from axiowl.providers.codex.rollout import Kind
from axiowl.providers.edge import Letter, Report, Seen, Target
from axiowl.providers.plumbing import jsonl

QUEUED = Report(Seen.ACCEPTED, "in the thread's queue")
PAUSED = Report(Seen.HELD, "Codex paused its queue after Esc; the next prompt there releases it")
_UNLOADED = Report(Seen.HELD, "in the queue of a thread that has closed; it goes when that reopens")
_CUT_SHORT = Report(Seen.TURN_FAILED, "Codex stopped before the turn ended")
_DROPPED = Report(Seen.REFUSED, "it was removed from Codex's queue unread")
_EDITED = Report(Seen.DEGRADED, "its text was changed in Codex before the thread read it")

IN_TRANSIT_SECONDS = 10.0  # far longer than an item takes from the queue to the start of its turn


def new_mark(path: str | None) -> Json:
    size = jsonl.size_of(path)
    return {"rollout": path, "start": size, "offset": size}


def observe(target: Target, letter: Letter, mark: Json) -> list[Report]:
    # Asked first: once a thread has no owner, its rollout is complete.
    is_loaded = owners.loaded_at(target.home, target.session_id) is not None
    reports: list[Report] = []
    with suppress(OSError, sqlite3.Error):  # what cannot be read proves nothing
        path = _rollout(target, mark)
        if path:
            reports += _read(path, letter, mark)
        if "turn" not in mark:
            reports += _unread(target, letter, mark, is_loaded=is_loaded)
        elif not is_loaded and not mark.get("ended") and jsonl.size_of(path):
            reports.append(_CUT_SHORT)
    return reports


def _rollout(target: Target, mark: Json) -> str | None:
    """Archiving moves a rollout, and going back to an earlier prompt may begin another."""
    known: str | None = mark.get("rollout")
    if "turn" in mark and jsonl.size_of(known):
        return known
    thread = threads.find(target.home, target.session_id)
    if thread and thread.rollout != known:
        mark.update(rollout=thread.rollout, start=0, offset=0)
    return thread.rollout if thread else known


def _read(path: str, letter: Letter, mark: Json) -> Iterator[Report]:
    if mark.get("ended"):
        return
    for event in rollout.new_events(path, mark):
        if event.kind is Kind.INPUT:
            if event.client_id != letter.message_id:
                continue
            if mentions.is_same(event.text, letter.text):
                mark.update(turn=event.turn, read_at=event.at)
                yield Report(Seen.IN_TRANSCRIPT, f"turn {event.turn}")
            elif event.text:
                yield _EDITED
        elif event.turn == mark.get("turn") and event.kind is not Kind.STARTED:
            mark["ended"] = True
            if event.kind is Kind.COMPLETED:
                yield Report(Seen.TURN_ENDED, last_words=event.text)
            else:
                yield Report(Seen.TURN_FAILED, event.cause, event.text)
            return
        elif event.kind is Kind.STARTED and event.at > mark.get("read_at", event.at):
            mark["ended"] = True  # a thread runs one turn at a time, so ours left no ending
            yield _CUT_SHORT
            return


def _unread(target: Target, letter: Letter, mark: Json, *, is_loaded: bool) -> Iterator[Report]:
    path = mark.get("rollout")
    if threads.queued_item(target.home, target.session_id, letter.message_id):
        mark["queued"] = True
        mark.pop("missed_at", None)
        if not is_loaded:
            yield _UNLOADED
        else:
            yield PAUSED if path and rollout.is_paused(path) else QUEUED
    elif mark.get("queued") and path and _is_lost(target, path, letter, mark, is_loaded=is_loaded):
        yield _DROPPED


def _is_lost(target: Target, path: str, letter: Letter, mark: Json, *, is_loaded: bool) -> bool:
    """Whether a message that has left the queue can no longer arrive."""
    if database(target.home, "queue") is None:
        return False  # it is kept in a way not known here, and the message may still be in it
    last = rollout.last_turn_event(path)
    if is_loaded and (last is None or last.kind is Kind.STARTED):
        mark.pop("missed_at", None)  # a turn may compact its history before it records its input
        return False
    now = time.time()
    if now - mark.setdefault("missed_at", now) < IN_TRANSIT_SECONDS:
        return False
    if rollout.mentions(path, mark.get("start", 0), letter.message_id):
        mark["queued"] = False  # it arrived in a form that proves nothing
        return False
    return True
