"""What a test may do to a harness. One driver for each lives in `tests.rig.harnesses`."""

import contextlib
import enum
import functools
import json
import time
from dataclasses import dataclass, field
from pathlib import Path

from tests.rig import processes
from tests.rig.model.script import Hang, Say, Shell
from tests.rig.tmux import Pane, Tmux
from tests.rig.waiting import eventually, unique


class State(enum.Enum):
    """What a session can be besides open and idle."""

    BUSY = "busy"
    BLOCKED = "at a permission prompt"
    DRAFT = "holding a half-typed prompt"
    CLOSED = "closed"
    KILLED = "killed"


@dataclass(eq=False)
class Session:
    id: str
    """The provider's session id, which is also a target for `axiowl send`."""
    workspace: Path
    pane: Pane | None = field(default=None, repr=False)
    args: tuple = ()


class Harness:
    """Drives one harness as its user would. A driver implements the states that it declares."""

    provider: str
    real = True
    """False for a stand-in."""
    states = frozenset(State)
    wakes = True
    """False if mail is taken only when a turn ends."""
    resumes = True
    """Whether `send --resume` reaches a closed session."""
    has_model = True
    """False if its sessions take no turns and have no settings."""
    proof = "turn"
    """The highest proof that AxiOwl can get from it without a reply."""
    programs = ()
    install_options = ()

    def __init__(self, sandbox, model):
        self.sandbox = sandbox
        self.model = model

    def start(self, *, install=True):
        """Set the harness up offline in the sandbox, and run `axiowl install` for it."""
        self.sandbox.provide(*self.programs)
        self.configure()
        if install:
            self.install()
        return self

    def configure(self):
        """Write what a user's first run would have left, pointed at `self.model`."""

    def install(self):
        self.sandbox.axiowl("install", self.provider, "--yes", *self.install_options, check=True)

    def open(self, *args, workspace=None):
        """Open a new session and finish one turn in it, so that it is stored and idle."""
        raise NotImplementedError

    def open_customised(self):
        """Open a session whose `settings` are not the defaults, so that a reset would show."""
        return self.open()

    def reopen(self, session):
        raise NotImplementedError

    def close(self, session):
        """Quit as a user would, and return once the harness has let the session go."""
        raise NotImplementedError

    def kill(self, session):
        """SIGKILL whatever holds the session, leaving its records and sockets behind."""
        raise NotImplementedError

    def type_prompt(self, session, text):
        """Type a prompt and submit it."""
        raise NotImplementedError

    def type_draft(self, session, text):
        raise NotImplementedError

    def clear_draft(self, session):
        raise NotImplementedError

    def screen(self, session):
        raise NotImplementedError

    def settings(self, session):
        """The session's model, approval mode and the like, as the harness itself has them."""
        raise NotImplementedError

    def at_permission_prompt(self, session):
        """A context in which the session asks for approval; leaving it approves."""
        raise NotImplementedError

    def received(self, session):
        """Every text that the session's model was given, in order."""
        return self.model.received(session.id)

    def run_turn(self, session, *steps):
        """Type a prompt, have the model take these steps, and return its tools' results."""
        prompt, answer = unique("prompt"), unique("answer")
        rule = self.model.on(prompt, *steps, Say(answer))
        self.type_prompt(session, prompt)
        self.wait_for_screen(session, answer)
        return rule.results

    @contextlib.contextmanager
    def busy(self, session):
        """A context in which the session is in the middle of a turn."""
        prompt, hang = unique("prompt"), Hang()
        self.model.on(prompt, hang)
        self.type_prompt(session, prompt)
        try:
            hang.wait()
            yield
        finally:
            hang.release()

    def wait_for_screen(self, session, text):
        eventually(
            lambda: text in self.screen(session),
            f"{text!r} on the screen",
            explain=lambda: self.screen(session),
        )


class TerminalHarness(Harness):
    """A harness with a terminal interface, run in tmux."""

    ready_text: str
    """On the screen once a prompt can be typed."""
    permission_text: str
    """On the screen at a permission prompt."""
    permission_extra = ()
    """What the shell tool's arguments need for it to ask."""
    approve_keys = ("Enter",)
    quit_command = "/exit"
    customised_args = ()

    @functools.cached_property
    def tmux(self):
        return Tmux(self.sandbox)

    def command(self, session):
        """The command line that opens `session`, or a new one while its id is empty."""
        raise NotImplementedError

    def open(self, *args, workspace=None):
        session = Session("", workspace or self.sandbox.workspace, args=args)
        self.launch(session)
        return self.begin(session)

    def open_customised(self):
        return self.open(*self.customised_args)

    def begin(self, session):
        """Finish a first turn in a fresh terminal, and learn the session's id from it."""
        prompt, answer = unique("hello"), unique("answer")
        rule = self.model.on(prompt, Say(answer))
        self.type_prompt(session, prompt)
        self.wait_for_screen(session, answer)
        session.id = rule.fired[0].session
        return session

    def launch(self, session):
        session.pane = self.tmux.open(*self.command(session), cwd=session.workspace)
        session.pane.wait_for(self.ready_text)

    def reopen(self, session):
        self.launch(session)

    def close(self, session):
        self.type_prompt(session, self.quit_command)
        session.pane.wait_until(session.pane.has_ended, "the harness to quit")

    def kill(self, session):
        processes.kill_tree(session.pane.pid)

    def type_prompt(self, session, text):
        self.type_draft(session, text)
        # An Enter that follows fast typing is taken as a line break within a paste.
        time.sleep(0.4)
        session.pane.press("Enter")

    def type_draft(self, session, text):
        session.pane.type(text)
        session.pane.wait_for(text[-40:])

    def clear_draft(self, session):
        session.pane.press("C-u")

    def screen(self, session):
        return session.pane.screen()

    @contextlib.contextmanager
    def at_permission_prompt(self, session):
        prompt, approved = unique("prompt"), session.workspace / unique("approved")
        self.model.on(prompt, Shell(f"touch {approved}", dict(self.permission_extra)))
        self.type_prompt(session, prompt)
        session.pane.wait_for(self.permission_text)

        def approve():
            # Some harnesses ignore keys for a moment after a dialog appears.
            if self.permission_text in self.screen(session):
                session.pane.press(*self.approve_keys)
            return approved.exists()

        try:
            yield
            assert not approved.exists(), "something other than the user answered the prompt"
        finally:
            session.pane.wait_until(approve, "the approved command to run", interval=1)


def write_json(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(data, indent=2))


def read_json_lines(path):
    """The complete rows of a transcript that may still be growing."""
    return [json.loads(line) for line in path.read_bytes().split(b"\n")[:-1] if line]
