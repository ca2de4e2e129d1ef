"""`python -m axiowl.hooks HARNESS EVENT STATE_ROOT`: the one command that harness hooks run.

It runs on every turn of every session, so it imports only the standard library until there is
mail. Whatever goes wrong, it prints nothing and exits 0: some harnesses read any other status
as a veto. `axiowl.providers.plumbing.hook_command` describes the dialects.
"""

import json
import os
import sys
import time
from functools import partial
from importlib import import_module

from axiowl import paths
from axiowl.providers.plumbing import hook_notes

_LOG_BYTES = 256 * 1024


def _take(provider: str, session_id: str) -> str | None:
    from axiowl.store.peek import mail_waits

    if not mail_waits(session_id) or hook_notes.is_being_woken(session_id):
        return None
    from axiowl.delivery.pull import take_for_hook

    return take_for_hook(provider, session_id)


def _answer(harness: str, event: str) -> None:
    payload = json.loads(sys.stdin.buffer.read())
    if not isinstance(payload, dict):
        raise ValueError("the hook's payload is not a JSON object")
    answer = import_module(f"axiowl.providers.{harness}.hook").answer(event, payload, _take)
    if answer is not None:
        print(json.dumps(answer), flush=True)


def _revive_worker() -> None:
    from axiowl.store.peek import mail_waits

    if mail_waits():
        from axiowl.system.worker import ensure_running

        ensure_running()


def _log_failure(hook: str, error: Exception) -> None:
    """Leave the cause where `doctor` and the owner can find it, and never the payload."""
    try:
        paths.log_file("").mkdir(mode=0o700, exist_ok=True)
        log = paths.log_file("hooks.log")
        full = log.exists() and log.stat().st_size > _LOG_BYTES
        with log.open("w" if full else "a", encoding="utf-8") as file:
            at = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
            print(at, hook, f"{type(error).__name__}: {error}"[:500], file=file)
    except OSError:
        return


def main(arguments: list[str]) -> None:
    if len(arguments) != 3:
        print("usage: python -m axiowl.hooks HARNESS EVENT STATE_ROOT", file=sys.stderr)
        return
    harness, event, os.environ["AXIOWL_HOME"] = arguments
    for step in (partial(_answer, harness, event), _revive_worker):
        try:
            step()
        except Exception as error:
            _log_failure(f"{harness} {event}", error)


if __name__ == "__main__":
    main(sys.argv[1:])
