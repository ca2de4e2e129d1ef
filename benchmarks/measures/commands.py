"""Whole-process commands, against importing their libraries and committing one durable row."""

import sqlite3
from contextlib import closing

from benchmarks.plumbing.figures import at_most_times, median_ms
from benchmarks.plumbing.hcom import Hcom
from benchmarks.plumbing.machine import Machine
from benchmarks.plumbing.stand_ins import ClaudeStandIn
from benchmarks.plumbing.timing import Effort, interleave

_FLOOR = """
import click, huey, peewee, platformdirs
store = peewee.SqliteDatabase("floor.db", pragmas={"synchronous": "full"})
store.execute_sql("INSERT INTO floor VALUES ('a row')")
"""
_SESSIONS = 5


def measure(effort: Effort):
    with (
        Machine() as machine,
        Machine() as peer,
        closing(sqlite3.connect(machine.workspace / "floor.db")) as floor,
    ):
        # Kept open, as the worker keeps ours: the last to close a database pays for a checkpoint.
        floor.executescript("PRAGMA journal_mode = WAL; CREATE TABLE floor (text)")
        machine.add_mailbox("box")
        sessions = [ClaudeStandIn(machine) for _ in range(_SESSIONS)]
        assert machine.json("discover", "claude")["new_rows"] == len(sessions)
        machine.start_worker()
        sent = [machine.send("box")[1]]
        hcom = Hcom(peer)
        hcom.join("sender")
        hcom.join("box")

        def send() -> float:
            ms, message_id = machine.send("box")
            sent.append(message_id)
            return ms

        def arm(on: Machine, *command: str, expect: str = ""):
            return lambda: on.timed(*command, expect=expect).ms

        arms = {
            "floor": arm(machine, "python", "-c", _FLOOR),
            "send": send,
            "status ID": arm(machine, "axiowl", "status", sent[0], expect="accepted_by_"),
            "list agents": arm(machine, "axiowl", "list", "agents", expect="idle"),
            "hcom send": lambda: hcom.send("sender", "box"),
            "hcom events": arm(peer, "hcom", "events", "--last", "1", expect="{"),
            "hcom list": arm(peer, "hcom", "list", expect="box"),
        }
        rounds = effort.rounds(40)
        times = interleave(arms, rounds)
        machine.check_inbox("box", sent)
        assert floor.execute("SELECT count(*) FROM floor").fetchone() == (rounds + 1,)
        assert len(set(hcom.listen("box"))) == rounds + 1

    peers = {"send": "hcom send", "status ID": "hcom events", "list agents": "hcom list"}
    for name in peers:
        yield median_ms(name, times[name], "the floor", times["floor"], at_most_times(1.2))
    for name, theirs in peers.items():
        yield median_ms(name, times[name], theirs, times[theirs])
