"""Resuming a thread when no daemon runs: a process that hosts it until its queue is worked off.

It runs under a holder. It prints one JSON line once the thread is loaded, reads one letter from
stdin, and prints another line with the reports of the write. Nobody is there to approve
anything, so its server's requests are declined.
"""

import json
import os
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from axiowl.errors import AxiOwlError
from axiowl.model import Condition, Json
from axiowl.providers.codex import presence, replies, server, writing
from axiowl.providers.codex.home import FAMILY
from axiowl.providers.edge import Letter, NotNow, Report, Route, Seen
from axiowl.providers.plumbing import holder
from axiowl.providers.plumbing.patience import wait_for
from axiowl.system import processes

_ANSWER_SECONDS = 45.0
_POLL_SECONDS = 0.2
_STALLED_SECONDS = 15.0  # an idle thread that leaves its queue alone for so long will not take it


@contextmanager
def route(
    program: str, env: Mapping[str, str], inlet: writing.Inlet, mark: Json
) -> Iterator[Route]:
    command = processes.python_module(__name__, program, json.dumps(inlet))
    with holder.resume(FAMILY, inlet.thread_id, command, env=env, cwd=inlet.workspace) as run:

        def answer(key: str) -> Json:
            def printed() -> list[Json]:
                return [row for row in run.rows({}) if key in row]

            wait_for(lambda: printed() or run.ended(), _ANSWER_SECONDS, slowest=0.02)
            return next(iter(printed()), {})

        def write(letter: Letter) -> list[Report]:
            run.send(json.dumps([letter.message_id, letter.text]), close=True)
            reports = answer("reports").get("reports")
            run.discard()
            if not reports:
                return [Report(Seen.CUT_OFF, "the resumed Codex did not answer")]
            return [Report(Seen[seen], detail) for seen, detail in reports]

        match answer("loaded"):
            case {"loaded": True}:
                yield Route("codex_resume_unattended", write, mark)
            case {"later": str(detail)}:
                raise NotNow(detail)
            case {"cause": str(cause), "next_step": str(next_step)}:
                raise AxiOwlError(cause, next_step)
            case _:
                cause = f"Codex did not load the thread: {run.complaint() or 'no answer'}"
                raise AxiOwlError(cause, "Run `axiowl doctor`.")


def _say(**row: object) -> None:
    print(json.dumps(row), flush=True)


def _host(program: str, inlet: writing.Inlet) -> None:
    with server.private(program, os.environ) as host:
        writing.load(host, inlet.thread_id)
        _say(loaded=True)
        reports = writing.add(host, inlet, *json.load(sys.stdin))
        _say(reports=[(report.seen.name, report.detail) for report in reports])
        _wait_until_done(host, inlet.thread_id)


def _wait_until_done(host: server.Server, thread_id: str) -> None:
    worked_at = time.monotonic()
    while host.is_open and time.monotonic() - worked_at < _STALLED_SECONDS:
        time.sleep(_POLL_SECONDS)
        try:
            # In this order, an item on its way from the queue to a turn is seen in one of them.
            queue = replies.read(replies.Queue, host.call("thread/queue/list", threadId=thread_id))
            loaded = presence.ask(host, thread_id)
        except AxiOwlError:
            worked_at = time.monotonic()  # a slow server is no reason to abort its turn
            continue
        if loaded and loaded.condition is not Condition.IDLE:
            worked_at = time.monotonic()
        elif queue and not queue.data and time.monotonic() - worked_at > 2 * _POLL_SECONDS:
            return


def main(program: str, inlet: str) -> None:
    try:
        _host(program, writing.Inlet(*json.loads(inlet)))
    except NotNow as later:
        _say(loaded=False, later=str(later))
    except AxiOwlError as error:
        _say(loaded=False, cause=error.cause, next_step=error.next_step)


if __name__ == "__main__":
    main(*sys.argv[1:])
