"""Running a turn with `opencode run`, in a session that no OpenCode shows."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from axiowl.model import Json
from axiowl.providers.edge import Letter, NotNow, Report, Route, Target
from axiowl.providers.opencode import database, transcript
from axiowl.providers.opencode.presence import strangers, survey
from axiowl.providers.plumbing import headless, holder
from axiowl.providers.plumbing.foreign_db import read_only


@contextmanager
def route(
    target: Target, env: Mapping[str, str], workspace: str, settings: Json, mark: Json
) -> Iterator[Route]:
    _require_closed(target)
    argv = _command(target, settings)
    with holder.resume(database.FAMILY, target.session_id, argv, env=env, cwd=workspace) as run:

        def untouched() -> bool:
            with read_only(database.path_in(target.home)) as db:
                is_same = database.newest_message_time(db, target.session_id) == mark["since"]
            return is_same and not run.rows({}, b'"step_start"')

        def write(letter: Letter) -> list[Report]:
            def proof() -> list[Report]:
                return transcript.entered(target, letter, mark)

            return headless.prompt(run, database.PROGRAM, letter.text, proof, untouched)

        mark["run"] = run.id
        yield Route("opencode_run", write, mark)


def _require_closed(target: Target) -> None:
    found = survey()
    if found.trouble or target.session_id in found.presences:
        raise NotNow(found.trouble or "it has just been opened")
    if pids := strangers(database.path_in(target.home), found.accounted_for):
        raise NotNow(
            f"OpenCode (pid {pids[0]}) may be showing it, and has not loaded AxiOwl's plugin; "
            "run `axiowl install opencode` and restart that OpenCode"
        )


def _command(target: Target, settings: Json) -> list[str]:
    options = {"session": target.session_id, "format": "json"}
    if settings:
        options |= settings | {"model": "{providerID}/{modelID}".format(**settings["model"])}
    program = target.home.require(database.PROGRAM)
    return [program, "run", *(f"--{option}={value}" for option, value in options.items())]
