"""The part of a driver that all stand-ins share. It runs in the test, unlike its neighbours."""

import json
import subprocess
import sys
import uuid
from pathlib import Path

from tests.rig import Harness, Session, State, eventually, processes, unique
from tests.rig.stand_ins.files import SETTINGS, publish_json, read_json, write_launcher
from tests.rig.waiting import PATIENCE

SCRIPTS = Path(__file__).parent


class Window:
    """A running stand-in. Its stdin is its keyboard, and its output its screen."""

    def __init__(self, sandbox, *command, cwd=None):
        self._screen = sandbox.root / f"{unique('screen')}.log"
        with self._screen.open("wb") as output:
            self.process = sandbox.spawn(
                *command, cwd=cwd, stdin=subprocess.PIPE, stdout=output, stderr=output
            )
        eventually(lambda: '"ready"' in self.screen(), "the stand-in to start", explain=self.screen)

    def screen(self):
        return self._screen.read_text()

    def tell(self, *command):
        self.process.stdin.write(json.dumps(command).encode() + b"\n")
        self.process.stdin.flush()

    def quit(self):
        self.process.stdin.close()
        self.process.wait(PATIENCE)

    def kill(self):
        processes.kill_tree(self.process.pid)
        self.process.wait(PATIENCE)


class StandIn(Harness):
    real = False

    def set(self, **settings):
        """Switch faults on or off, in the programs that are running too."""
        file = self.sandbox.home / SETTINGS
        publish_json(file, read_json(file) | settings)


class HookedStandIn(StandIn):
    """One that runs hooks, and is driven through a `Window`."""

    states = frozenset({State.BUSY, State.CLOSED, State.KILLED})
    command: str
    script: str

    def configure(self):
        write_launcher(self.sandbox.bin / self.command, sys.executable, "-S", SCRIPTS / self.script)
        self.set(model_url=self.model.url)

    def window_of(self, session):
        raise NotImplementedError

    def begin(self, session):
        """Finish a first turn, hooks and all."""
        self.run_turn(session)
        eventually(lambda: self.stops(session), "its stop hooks to run")
        return session

    def stops(self, session):
        """How many turns have ended in its window, with their stop hooks run."""
        return self.screen(session).count(f'"stopped": "{session.id}"')

    def open_customised(self):
        return self.open(model="a-chosen-model")

    def type_prompt(self, session, text):
        self.window_of(session).tell("prompt", session.id, text)

    def abort(self, session):
        """Cancel the running turn. That takes effect when the model answers."""
        self.window_of(session).tell("abort", session.id)
        self.wait_for_screen(session, f'"aborting": "{session.id}"')

    def screen(self, session):
        return self.window_of(session).screen()

    def settings(self, session):
        return {"model": self.model.last_request(session.id).model}

    def close(self, session):
        self.window_of(session).quit()

    def kill(self, session):
        self.window_of(session).kill()


class TerminalStandIn(HookedStandIn):
    """One process to a conversation, which can only be handed mail by a hook."""

    wakes = False
    selector: str

    def window_of(self, session):
        return session.pane

    def open(self, *, workspace=None, model=None):
        session = Session(str(uuid.uuid4()), workspace or self.sandbox.workspace)
        self.reopen(session, *(("--model", model) if model else ()))
        return self.begin(session)

    def reopen(self, session, *options):
        command = (self.command, self.selector, session.id, *options)
        session.pane = Window(self.sandbox, *command, cwd=session.workspace)

    def switch(self, session, to=None):
        """Leave the conversation for a stored one, or for a fresh one as `/clear` does."""
        other = Session(to.id if to else str(uuid.uuid4()), session.workspace, session.pane)
        session.pane.tell("switch", other.id)
        return self.begin(other)


class ApplicationStandIn(HookedStandIn):
    """One process for every conversation. Closing one quits it."""

    resumes = False
    window = None

    def window_of(self, session):
        return self.window

    def open(self, *, workspace=None, model="default", parent=None):
        session = Session(str(uuid.uuid4()), workspace or self.sandbox.workspace)
        if self.window is None:
            self.reopen(session)
        self.window.tell("new", session.id, str(session.workspace), model, parent and parent.id)
        return self.begin(session)

    def reopen(self, session):
        self.window = Window(self.sandbox, self.command)
