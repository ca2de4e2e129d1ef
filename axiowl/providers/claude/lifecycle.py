"""Creating, renaming and opening sessions. None of it asks the model anything."""

import uuid
from collections.abc import Mapping, Sequence
from pathlib import Path

from axiowl.errors import AxiOwlError
from axiowl.providers.claude import inbox, records, resuming, transcripts
from axiowl.providers.claude.home import PROGRAM
from axiowl.providers.edge import Home, NotNow, Session, Target
from axiowl.providers.plumbing.commands import run_to_end, same_conversation
from axiowl.providers.plumbing.patience import wait_for

_RENAME_SECONDS = 30
_SELECTORS = ("--resume", "-r", "--session-id")
_SWITCHES = ("--continue", "-c", "--fork-session", "--from-pr", "--teleport", "--cloud")


def create(home: Home, env: Mapping[str, str], name: str, workspace: Path) -> Session:
    """Naming a session is the one way to have it stored without a turn."""
    session_id = str(uuid.uuid4())
    argv = [home.require(PROGRAM), "-p", "--session-id", session_id, f"--name={name}"]
    run_to_end(argv, env=env, cwd=workspace, stdin=f"/rename {name}")
    path = transcripts.locate(home.path, session_id, str(workspace))
    if path and (session := transcripts.describe(path)):
        return session
    raise AxiOwlError("Claude Code ran, but stored no session", "Run `axiowl doctor`.")


def rename(target: Target, env: Mapping[str, str], name: str) -> None:
    try:
        open_in = records.of_session(target.home.path, target.session_id)
        got = (
            _rename_open(target, open_in[0], name) if open_in else _rename_closed(target, env, name)
        )
    except NotNow as why:
        raise AxiOwlError(f"Claude Code cannot rename it now: {why}", "Try again.") from None
    if got != name:
        raise AxiOwlError(
            f"Claude Code calls the session {got!r}" if got else "Claude Code did not rename it",
            "Another open session may have that name: use `/rename` in this one.",
        )


def _rename_open(target: Target, record: records.Record, name: str) -> str | None:
    def new_name() -> str | None:
        now = records.of_process(target.home.path, record.pid)
        return now.name if now and now.name != record.name else None

    if record.name == name:
        return name
    inbox.post(record, inbox.rename_line(target.session_id, name))
    return wait_for(new_name, _RENAME_SECONDS)


def _rename_closed(target: Target, env: Mapping[str, str], name: str) -> str | None:
    with resuming.start(target, env) as run:
        run.send(f"/rename {name}", close=True)
        wait_for(run.ended, _RENAME_SECONDS)
        run.stop()
        run.discard()
    path = transcripts.locate(target.home.path, target.session_id, target.workspace)
    return transcripts.custom_title(path) if path else None


def open_command(target: Target, args: Sequence[str]) -> list[str]:
    session_id = target.session_id
    args = same_conversation(args, session_id, selectors=_SELECTORS, switches=_SWITCHES)
    # A session that was closed before its first message has nothing to resume.
    stored = transcripts.locate(target.home.path, session_id, target.workspace)
    return [
        target.home.require(PROGRAM),
        "--resume" if stored else "--session-id",
        session_id,
        *args,
    ]
