"""Delivery to Copilot CLI: through its extension, or a headless run if the session is closed."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from axiowl.model import RUNNING, Condition, Json
from axiowl.providers import table
from axiowl.providers.copilot import transcript, workspace
from axiowl.providers.copilot.presence import Survey
from axiowl.providers.copilot.workspace import transcript_of
from axiowl.providers.edge import (
    Caller,
    Edge,
    Events,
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
from axiowl.providers.plumbing import headless, holder, jsonl
from axiowl.providers.plumbing.commands import same_conversation
from axiowl.providers.plumbing.patience import wait_for
from axiowl.providers.plumbing.recognising import is_session_id
from axiowl.providers.plumbing.warming import import_soon

_FLUSH_SECONDS = 1  # the transcript is written a moment late
_ALLOW_ALL_LOST = "it last ran with all tools allowed; resumed, those that need approval are denied"


class CopilotEdge(Edge):
    program = workspace.PROGRAM
    variables = ("COPILOT_HOME",)
    max_text_bytes = 128 * 1024  # past the model's budget, Copilot compacts the history
    resumable = True

    def home_path(self, env: Mapping[str, str]) -> Path:
        return workspace.copilot_home(env)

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
        return survey.presence(workspace.folder_of(target).name)  # a headless run is on no list

    def serve(self, events: Events) -> None:
        import_soon("yaml", f"{__package__}.queue")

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
        headless.require_closed(self.look(target))
        cwd = workspace.record_of(target).cwd
        lost = _ALLOW_ALL_LOST if transcript.allows_everything(transcript_of(target)) else None
        argv = [target.home.require(self.program), _selector(target), "--output-format=json"]
        env = self.child_env(target.home)
        with holder.resume(workspace.FAMILY, target.session_id, argv, env=env, cwd=cwd) as run:
            mark["run"] = run.id
            yield Route(
                "copilot_resume", lambda letter: _hand_over(run, target, letter, mark), mark, lost
            )

    def mark(self, target: Target) -> Json:
        return {"offset": jsonl.size_of(transcript_of(target))}

    def could_overtake(self, target: Target, letter: Letter, mark: Json) -> bool:
        """A hook's text goes ahead of all mail in Copilot's queue."""

        def has_left_the_queue() -> bool:
            transcript.follow(transcript_of(target), letter.text, mark)
            return bool(mark.get("entered") or mark.get("queue_emptied"))

        return not wait_for(has_left_the_queue, _FLUSH_SECONDS)

    def observe(self, target: Target, letter: Letter, mark: Json) -> Sequence[Report]:
        reports = transcript.follow(transcript_of(target), letter.text, mark)
        if "ending" not in mark and (loss := self._loss(target, mark)):
            # It may have gone into the transcript while we asked.
            was_entered = bool(reports)
            reports = transcript.follow(transcript_of(target), letter.text, mark)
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
        return transcript.prompted_since(transcript_of(target), since)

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
        from axiowl.providers.copilot import lifecycle

        return lifecycle.create(home, self.child_env(home), name, workspace)

    def rename(self, target: Target, name: str) -> None:
        from axiowl.providers.copilot import lifecycle

        lifecycle.rename(target, self.look(target), self.child_env(target.home), name)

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


def _selector(target: Target) -> str:
    """`--resume` rejects a session that has had no prompt; `--session-id` takes it up."""
    option = "--resume" if transcript_of(target).exists() else "--session-id"
    return f"{option}={target.session_id}"


def _hand_over(run: holder.Run, target: Target, letter: Letter, mark: Json) -> Sequence[Report]:
    def proof() -> list[Report]:
        return transcript.follow(transcript_of(target), letter.text, mark)

    def untouched() -> bool:
        return not run.rows({}, b'"user.message"')

    return headless.prompt(run, workspace.PROGRAM, letter.text, proof, untouched)
