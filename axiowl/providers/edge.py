"""The contract that every provider fulfils.

An edge reports what it observed; the layers above decide what that means. One instance serves
a whole process and is called from several threads, but never for two writes to one session.
"""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Protocol

from axiowl.errors import AxiOwlError, UnsupportedError
from axiowl.model import Condition, Json, Waiting
from axiowl.providers.table import without_session_identity
from axiowl.system import programs


class Home(NamedTuple):
    """One installation of a harness, with the variables that it was found under."""

    path: Path
    env: Mapping[str, str]

    def find(self, program: str) -> str | None:
        return programs.find(program, self.env)

    def require(self, program: str) -> str:
        if found := self.find(program):
            return found
        raise AxiOwlError(
            f"`{program}` is not on the PATH that AxiOwl knows",
            "Run `axiowl discover all` from a shell where it works.",
        )


class Target(NamedTuple):
    provider: str
    session_id: str
    home: Home
    name: str = ""
    workspace: str | None = None
    transcript: str | None = None  # as last discovered; it may have moved or not exist yet


class Letter(NamedTuple):
    message_id: str  # a UUID
    text: str  # the visible body: escape it if need be, never alter, trim or split it
    sender_id: str | None  # None when there is no return route
    sender_name: str


class Presence(NamedTuple):
    """What a session is doing now, and whether it can take mail."""

    condition: Condition
    detail: str = ""  # why it cannot take mail, and what the user can do about it
    # Set when a running session cannot be written to now. `closed` and `unknown` imply
    # session_closed, and `inactive` session_not_ready, unless this says otherwise.
    waiting: Waiting | None = None
    bypassed: bool | None = None  # whether it runs with approvals bypassed, if known
    pid: int | None = None  # the harness process under which its shell commands run
    # A process that shows one conversation at a time, named so that a reused pid differs.
    # A name follows its seat when the conversation in it changes.
    seat: str | None = None
    # When that seat began this conversation anew; None if it picked up an existing one.
    fresh_since: float | None = None
    handle: Any = None  # the edge's own; `route` gets it back


CLOSED = Presence(Condition.CLOSED)


class Session(NamedTuple):
    """A conversation that discovery found. None means "not known here", never "cleared"."""

    provider: str
    session_id: str
    title: str | None = None
    workspace: str | None = None
    branch: str | None = None
    transcript: str | None = None
    active_at: float | None = None
    no_route: str | None = None  # why it is evidence only: known, but not sendable
    retired: bool = False  # archived or a sub-agent: it gets no row, and loses its route
    presence: Presence | None = None


class Problem(NamedTuple):
    """Something that discovery could not read. It stops nothing else."""

    where: str
    cause: str


class Seen(Enum):
    UNVERIFIED = auto()  # the write completed, and nothing acknowledged it
    ACCEPTED = auto()  # the harness said that this session has it (also: a hold ended)
    HELD = auto()  # the harness has it, and holds or pauses it
    IN_TRANSCRIPT = auto()  # its id and text stand in the session's history as input
    TURN_ENDED = auto()  # the turn that read it has ended
    TURN_FAILED = auto()  # that turn ended in an error or an abort
    REFUSED = auto()  # certainly not delivered: refused, dropped, or never sent
    CUT_OFF = auto()  # perhaps written; later mail must wait
    MISDELIVERED = auto()  # it stands in another session, which `detail` names
    DEGRADED = auto()  # an expected property, which `detail` names, was lost


class Report(NamedTuple):
    """One observation. Repeating it is harmless. `detail` is logged: no message text in it."""

    seen: Seen
    detail: str = ""
    last_words: str = ""  # what the model said last, when a turn ended


class NotNow(Exception):
    """Raised before any write: the mail keeps waiting, for this reason."""

    def __init__(self, detail: str, waiting: Waiting = Waiting.SESSION_NOT_READY) -> None:
        super().__init__(detail)
        self.waiting = waiting


@dataclass
class Route:
    """A way into one session, ready for the one write."""

    method: str
    # Called at most once, after the claim is on disk. It returns at acceptance, never
    # retries, and bounds its own waiting. An exception counts as CUT_OFF, except NotNow,
    # which vouches that the harness was given nothing.
    write: Callable[[Letter], Sequence[Report]]
    # Where proof will be found, such as the transcript's size. It must be JSON. It is stored
    # before the write and again after it, so `write` may add to it.
    mark: Json = field(default_factory=dict)
    degraded: str | None = None  # what is lost by taking this route


class Caller(NamedTuple):
    """What the host, never the model, says about an MCP call."""

    client: str
    env: Mapping[str, str]
    meta: Mapping[str, Any]
    tool: str
    arguments: Mapping[str, Any]


class Events(Protocol):
    """Where an edge reports what a harness tells it unasked. Callable from any thread."""

    def report(self, message_id: str, report: Report) -> None: ...

    def reply(self, provider: str, session_id: str, to: str, text: str) -> None:
        """That session wrote `text` to the agent id `to` with its harness's own tool."""


class Edge:
    """`list agents` imports every edge in use and calls `live`: keep both free of heavy imports."""

    program: ClassVar[str] = ""  # its command, if it has one
    variables: ClassVar[tuple[str, ...]] = ()  # besides HOME and PATH, what relocates its state
    max_text_bytes: ClassVar[int | None] = None  # a longer visible body is refused
    resumable: ClassVar[bool] = False  # whether `route` can wake a closed session

    # Discovery: read-only, known files only.

    def home_path(self, env: Mapping[str, str]) -> Path:
        """Where the harness keeps its sessions under `env`, whether or not that exists."""
        raise NotImplementedError

    def home(self, env: Mapping[str, str] = os.environ) -> Home:
        kept = {name: env[name] for name in self._home_variables() if name in env}
        return Home(self.home_path(kept), kept)

    def child_env(self, home: Home) -> dict[str, str]:
        """The environment in which the harness's program uses `home`."""
        ours = without_session_identity()
        for name in self.variables:
            ours.pop(name, None)
        return ours | dict(home.env)

    def _home_variables(self) -> tuple[str, ...]:
        return ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "PATH", *self.variables)

    def stored(self, home: Home, since: float) -> Iterator[Session | Problem]:
        """Stored sessions. Those untouched since the epoch time `since` may be left out."""
        raise NotImplementedError

    def live(self, home: Home) -> Iterator[Session | Problem]:
        """Sessions that are not certainly closed, each with its presence. Must be quick."""
        raise NotImplementedError

    def look(self, target: Target) -> Presence:
        """One session's presence. Runs before each write, and twice a second while mail waits."""
        for found in self.live(target.home):
            if isinstance(found, Session) and found.session_id == target.session_id:
                return found.presence or CLOSED
        return CLOSED

    # Delivery.

    def serve(self, events: Events) -> None:
        """Called once in the worker, before any route: start listening, if the harness talks."""

    def route(self, target: Target, presence: Presence) -> AbstractContextManager[Route]:
        """Do everything short of the write: connect, pace, or resume.

        `presence` is `closed` or `unknown` only when the session may be resumed. Raises
        NotNow to keep the mail waiting, or AxiOwlError to fail this message unwritten.
        """
        raise NotImplementedError

    def mark(self, target: Target) -> Json:
        """A route's `mark`, for mail that a turn-end hook is about to print."""
        return {}

    def could_overtake(self, target: Target, letter: Letter, mark: Json) -> bool:
        """Whether what a turn-end hook prints now might be read before this unread letter."""
        return False

    def observe(self, target: Target, letter: Letter, mark: Json) -> Sequence[Report]:
        """What has become of a written letter. Advance `mark` in place to skip what was read.

        Polled until the turn ends, so it must be cheap when nothing changed. After a crash
        `mark` is as it was before the write.
        """
        return ()

    def withdraw(self, target: Target, letter: Letter, mark: Json) -> bool:
        """Take back a letter that the harness still holds. True only if it can never arrive."""
        return False

    def prompted_since(self, target: Target, since: float) -> bool:
        """Whether a person, not a message, has prompted the session since that epoch time."""
        return False

    # Identity and lifecycle.

    def identify(self, caller: Caller) -> str | None:
        """The id of the root session that makes this MCP call, if it is one of this edge's."""
        return None

    def create(self, home: Home, name: str, workspace: Path) -> Session:
        """A new session with the harness's default permissions, confirmed in its own state."""
        raise UnsupportedError("this harness has no supported way to create a session")

    def rename(self, target: Target, name: str) -> None:
        """Rename in the harness, and confirm it there."""
        raise UnsupportedError("this harness has no supported way to rename a session")

    def joins_open_session(self, presence: Presence) -> bool:
        """Whether `open_command` would join this running session instead of forking it."""
        return False

    def open_command(self, target: Target, args: Sequence[str]) -> list[str]:
        """The command that opens the session in a terminal, with the user's own arguments.

        Raises UsageError if they would open any other conversation.
        """
        raise UnsupportedError("this harness does not open in a terminal")
