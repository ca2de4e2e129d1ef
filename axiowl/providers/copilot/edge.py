"""Delivery to Copilot CLI: through its extension, or a headless run if the session is closed."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from axiowl.errors import AxiOwlError, UnsupportedError
from axiowl.model import RUNNING, Condition, Json
from axiowl.providers import table
from axiowl.providers.copilot import transcript, workspace
from axiowl.providers.copilot.presence import Survey
from axiowl.providers.edge import (
    Caller,
    Edge,
    Home,
    Letter,
    Presence,
    Problem,
    Report,
    Route,
    Seen,
    Session,
    Target,
)
from axiowl.providers.plumbing import holder, jsonl
from axiowl.providers.plumbing.commands import same_conversation
from axiowl.providers.plumbing.headless import require_closed
from axiowl.providers.plumbing.hook import is_session_id
from axiowl.providers.plumbing.patience import wait_for
from axiowl.providers.plumbing.user_home import user_home

_RESUME_SECONDS = 90
_CONFIRM_SECONDS = 10
_ALLOW_ALL_LOST = "it last ran with all tools allowed; resumed, those that need approval are denied"
_CLIENT = {"clientName": "axiowl"}


class CopilotEdge(Edge):
    program = "copilot"
    variables = ("COPILOT_HOME",)
    max_text_bytes = (
        128 * 1024
    )  # a prompt past the model's budget makes Copilot compact the history
    resumable = True

    def home_path(self, env: Mapping[str, str]) -> Path:
        return Path(env.get("COPILOT_HOME") or user_home(env) / ".copilot")

    def stored(self, home: Home, since: float) -> Iterator[Session | Problem]:
        return workspace.stored(home.path, since)

    def live(self, home: Home) -> Iterator[Session | Problem]:
        return _live(home, Survey(home.path))

    def look(self, target: Target) -> Presence:
        survey = Survey(target.home.path)
        for found in _live(target.home, survey):
            if (
                isinstance(found, Session)
                and found.session_id == target.session_id
                and found.presence
            ):
                return found.presence
        return survey.presence(_folder(target).name)  # a headless run is on no list

    @contextmanager
    def route(self, target: Target, presence: Presence) -> Iterator[Route]:
        mark = self.mark(target)
        if presence.handle:
            from axiowl.providers.plumbing.bridge import client

            mark.update(bridge=presence.handle, pid=presence.pid)
            with client.route(
                presence.handle, target.session_id, "copilot_extension", mark
            ) as route:
                yield route
            return
        require_closed(self.look(target))
        cwd = _record(target).cwd
        lost = _ALLOW_ALL_LOST if transcript.allows_everything(_transcript(target)) else None
        argv = [target.home.require(self.program), _selector(target), "--output-format=json"]
        env = self.child_env(target.home)
        with holder.resume(workspace.FAMILY, target.session_id, argv, env=env, cwd=cwd) as run:
            mark["run"] = run.id
            yield Route(
                "copilot_resume", lambda letter: _hand_over(run, target, letter, mark), mark, lost
            )

    def mark(self, target: Target) -> Json:
        return {"offset": jsonl.size_of(_transcript(target))}

    def observe(self, target: Target, letter: Letter, mark: Json) -> Sequence[Report]:
        reports = transcript.follow(_transcript(target), letter.text, mark)
        if "ending" not in mark and (loss := self._loss(target, mark)):
            # It may have gone into the transcript while we asked.
            was_entered = bool(reports)
            reports = transcript.follow(_transcript(target), letter.text, mark)
            if "ending" not in mark and bool(reports) == was_entered:
                reports.append(loss)
        if "ending" in mark and "run" in mark:
            holder.Run(mark["run"]).discard()
        return reports

    def _loss(self, target: Target, mark: Json) -> Report | None:
        """What can go wrong and leave nothing in the transcript."""
        from axiowl.providers.copilot import queue

        if not mark.get("entered") and queue.was_discarded(mark):
            return Report(Seen.REFUSED, "Copilot discarded it from its queue, as it does on Esc")
        if not (mark.get("entered") or mark.get("behind_a_turn")):
            return None
        presence = self.look(target)
        writer = mark.setdefault("pid", presence.pid)
        if presence.condition in RUNNING and (
            None in (writer, presence.pid) or presence.pid == writer
        ):
            return None
        if presence.condition is Condition.UNKNOWN:
            return None
        if mark.get("entered"):
            return Report(Seen.TURN_FAILED, "Copilot ended during the turn", mark.get("words", ""))
        return Report(Seen.REFUSED, "the session ended while it waited in Copilot's queue")

    def withdraw(self, target: Target, letter: Letter, mark: Json) -> bool:
        from axiowl.providers.copilot import queue

        return queue.withdraw(mark)

    def prompted_since(self, target: Target, since: float) -> bool:
        return transcript.prompted_since(_transcript(target), since)

    def identify(self, caller: Caller) -> str | None:
        """Each session starts an MCP server of its own, which its sub-agents share."""
        session_id = caller.env.get(table.family_of(workspace.PROVIDER).shell_variable, "")
        if not is_session_id(session_id):
            return None
        with suppress(OSError, ValueError):
            if workspace.read(
                self.home_path(caller.env) / workspace.SESSIONS / session_id
            ).is_vscodes:
                return None
        return session_id

    def create(self, home: Home, name: str, workspace: Path) -> Session:
        import uuid

        target = Target("", str(uuid.uuid4()), home)
        return self._name_headless(target, name, workspace, "session.create")

    def rename(self, target: Target, name: str) -> None:
        from axiowl.providers.plumbing.bridge import client

        presence = self.look(target)
        if presence.handle:
            client.call(
                presence.handle, "rename", client.Done, session=target.session_id, name=name
            )
            _confirmed(target, name)
        elif presence.condition is Condition.CLOSED:
            opening = "session.resume" if _transcript(target).exists() else "session.create"
            self._name_headless(
                target, name, Path(_record(target).cwd or target.home.path), opening
            )
        else:
            raise UnsupportedError(
                "Copilot can rename an open session only through AxiOwl's extension"
            )

    def _name_headless(self, target: Target, name: str, cwd: Path, opening: str) -> Session:
        from axiowl.providers.copilot import rpc

        calls: list[tuple[str, Json]] = [
            (opening, {"workingDirectory": str(cwd), **_CLIENT}),
            ("session.name.set", {"name": name}),
            ("session.destroy", {}),
        ]
        program, env = target.home.require(self.program), self.child_env(target.home)
        rpc.converse(program, env, cwd, target.session_id, calls)
        return _confirmed(target, name)

    def open_command(self, target: Target, args: Sequence[str]) -> list[str]:
        own = same_conversation(
            args,
            target.session_id,
            selectors=("--resume", "-r", "--session-id"),
            switches=("--continue", "--connect", "--name", "-n"),
        )
        return [target.home.require(self.program), _selector(target), *own]


def _live(home: Home, survey: Survey) -> Iterator[Session | Problem]:
    sessions, found = home.path / workspace.SESSIONS, []
    for session_id in survey.candidates():
        if (presence := survey.presence(session_id)).condition is Condition.CLOSED:
            continue
        try:
            record = workspace.read(sessions / session_id)
        except FileNotFoundError:
            continue  # deleted, or another home's
        except (OSError, ValueError) as error:
            yield Problem(str(sessions / session_id / workspace.RECORD), str(error))
            continue
        if not record.is_vscodes:
            found.append((session_id, record, presence))
    for (session_id, record, _), presence in zip(found, survey.seated(found), strict=True):
        yield workspace.as_session(sessions / session_id, record)._replace(presence=presence)


def _folder(target: Target) -> Path:
    if not is_session_id(target.session_id):
        raise AxiOwlError(
            "that is not the id of a Copilot session", "Run `axiowl registry rebind`."
        )
    return target.home.path / workspace.SESSIONS / target.session_id


def _transcript(target: Target) -> Path:
    return _folder(target) / workspace.TRANSCRIPT


def _record(target: Target) -> workspace.Workspace:
    try:
        return workspace.read(_folder(target))
    except (OSError, ValueError) as error:
        raise AxiOwlError(
            f"Copilot's record of the session cannot be read: {error}",
            "If the session was deleted, send to another one.",
        ) from None


def _selector(target: Target) -> str:
    """`--resume` rejects a session that has had no prompt; `--session-id` takes it up."""
    option = "--resume" if _transcript(target).exists() else "--session-id"
    return f"{option}={target.session_id}"


def _hand_over(run: holder.Run, target: Target, letter: Letter, mark: Json) -> Sequence[Report]:
    def proof() -> list[Report]:
        return transcript.follow(_transcript(target), letter.text, mark)

    run.send(letter.text, close=True)
    wait_for(lambda: run.ended() or proof(), _RESUME_SECONDS)
    ended = run.ended()
    if reports := proof():
        return reports
    if ended and run.exit_status() and not run.rows({}, b'"user.message"'):
        return [
            Report(Seen.REFUSED, f"`copilot` failed before it took the text: {run.complaint()}")
        ]
    return [Report(Seen.CUT_OFF, "`copilot` has the text, and its transcript does not show it")]


def _confirmed(target: Target, name: str) -> Session:
    if not wait_for(lambda: _record(target).name == name, _CONFIRM_SECONDS):
        raise AxiOwlError(
            "Copilot's record of the session does not show that name", "Run `axiowl doctor`."
        )
    return workspace.as_session(_folder(target), _record(target))
