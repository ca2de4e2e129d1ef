"""Running a closed session without a window."""

from collections.abc import Mapping
from contextlib import AbstractContextManager

from axiowl.errors import AxiOwlError
from axiowl.providers.claude import presence, records
from axiowl.providers.claude.home import FAMILY, PROGRAM
from axiowl.providers.edge import NotNow, Target
from axiowl.providers.plumbing import headless, holder
from axiowl.providers.plumbing.patience import wait_for
from axiowl.system.process_facts import is_or_descends_from

# Nothing is ever written to this stdin: a prompt there would speak as the user.
_UNTIL_STDIN_CLOSES = ("--input-format", "stream-json", "--output-format", "stream-json")
# Resuming forgets the permission mode. These are restored, because the configured default may
# allow more; a mode that approves things by itself is never granted by us.
_CAUTIOUS_MODES = ("plan", "default", "dontAsk")
_START_SECONDS = 30
_QUIET_SECONDS = 600


def start(target: Target, env: Mapping[str, str], *args: str) -> AbstractContextManager[holder.Run]:
    headless.require_closed(presence.look(target.home.path, target.session_id))
    argv = [target.home.require(PROGRAM), "-p", "--resume", target.session_id, *args]
    return holder.resume(
        FAMILY,
        target.session_id,
        argv,
        env=env,
        cwd=target.workspace,
        until=[{"type": "result"}],
        quiet_seconds=_QUIET_SECONDS,
    )


def for_one_turn(mode: str | None) -> list[str]:
    restored = ["--permission-mode", mode] if mode in _CAUTIOUS_MODES else []
    return [*_UNTIL_STDIN_CLOSES, "--verbose", *restored]


def await_inbox(run: holder.Run, target: Target) -> records.Record:
    def ready() -> records.Record | None:
        if run.ended():
            said = run.complaint() or f"it exited with status {run.exit_status()}"
            raise AxiOwlError(f"Claude Code could not resume the session: {said}", advice)
        found = records.of_session(target.home.path, target.session_id)
        if len(found) > 1:
            raise NotNow("somebody opened the session while it was being resumed")
        # `claude` may be a launcher, so the record's pid need not be the one that we started.
        ours = (record for record in found if is_or_descends_from(record.pid, run.pid))
        return next((record for record in ours if record.status and record.inbox), None)

    advice = f"Try `claude --resume {target.session_id}` yourself."
    if record := wait_for(ready, _START_SECONDS, slowest=0.02):
        return record
    raise AxiOwlError(f"the resumed session opened no inbox in {_START_SECONDS} s", advice)
