"""Running a harness's own command, and vetting the arguments that a user adds to one."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from axiowl.errors import AxiOwlError, UsageError
from axiowl.system import programs


def run_to_end(
    argv: Sequence[str],
    *,
    env: Mapping[str, str],
    cwd: str | Path | None = None,
    stdin: str = "",
    seconds: float = 60,
) -> str:
    """What the command printed. Raises AxiOwlError if it cannot start, fails or overruns."""
    import subprocess
    import tempfile

    name = Path(argv[0]).name
    advice = f"Check that `{name}` works in a terminal, then try again."
    # Files, not pipes: a daemon that the command leaves behind would keep a pipe open.
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        try:
            status = subprocess.run(
                programs.command(argv, env),
                env={**env, "PWD": str(cwd)} if cwd else env,
                cwd=cwd,
                input=stdin.encode(),
                stdout=output,
                stderr=errors,
                timeout=seconds,
            ).returncode
        except subprocess.TimeoutExpired:
            raise AxiOwlError(f"`{name}` did not finish in {seconds:g} s", advice) from None
        except (OSError, ValueError) as error:
            raise AxiOwlError(f"could not run `{name}`: {error}", advice) from None
        output.seek(0)
        errors.seek(0)
        printed, complaint = (file.read().decode(errors="replace") for file in (output, errors))
    if status != 0:
        said = last_line(complaint) or last_line(printed) or "it gave no reason"
        raise AxiOwlError(f"`{name}` exited with status {status}: {said}", advice)
    return printed


def last_line(text: str) -> str:
    return text.strip().rpartition("\n")[2].strip()[:300]


def same_conversation(
    args: Sequence[str],
    session_id: str,
    *,
    selectors: Collection[str],
    switches: Collection[str] = (),
) -> list[str]:
    """The user's arguments, less any that merely name this session again.

    `selectors` are the options (or subcommands) that take a session id, and `switches` those
    that pick or fork a conversation without one. Raises UsageError if they lead anywhere else.
    """
    kept: list[str] = []
    rest = iter(args)
    for argument in rest:
        if argument == "--":
            return [*kept, argument, *rest]
        option, attached, value = argument.partition("=")
        if argument[:1] == "-" and argument[1:2] != "-" and len(option) > 2:
            option, attached, value = argument[:2], "=", argument[2:]  # as in -rID
        if option not in selectors and option not in switches:
            kept.append(argument)
        elif option in switches or (value if attached else next(rest, "")) != session_id:
            raise UsageError(
                f"`{option}` would open another conversation than this name's, {session_id}",
                "Leave it out, or move the name first with `axiowl registry rebind`.",
            )
    return kept
