"""Four real harnesses in one sandbox, each with one named session."""

from typing import NamedTuple

import pytest

from tests.rig import Harness, ModelServer, Sandbox, Session
from tests.rig.harnesses.claude_code import ClaudeCode
from tests.rig.harnesses.codex import Codex
from tests.rig.harnesses.copilot import Copilot
from tests.rig.harnesses.opencode import OpenCode
from tests.rig.late_tools import LateTools
from tests.rig.mail import Mail

DRIVERS = {"claude": ClaudeCode, "codex": Codex, "opencode": OpenCode, "copilot": Copilot}


class Member(NamedTuple):
    name: str
    agent_id: str
    harness: Harness
    session: Session

    def run_turn(self, *steps):
        return self.harness.run_turn(self.session, *steps)


class Team:
    def __init__(self, sandbox, model):
        self.sandbox = sandbox
        self.model = model
        self.mail = Mail(sandbox)
        harnesses = {kind: driver(sandbox, model).start() for kind, driver in DRIVERS.items()}
        self.members = {kind: self._enrol(kind, harness) for kind, harness in harnesses.items()}

    def _enrol(self, kind, harness):
        name = f"{kind} worker"
        session = harness.open(workspace=self.sandbox.directory(f"{kind}-workspace"))
        if isinstance(harness, LateTools):
            harness.wait_for_tools(session)
        where = ("--provider", harness.provider, "--session", session.id)
        self.sandbox.json("registry", "add-agent", "--name", name, *where)
        return Member(name, self.mail.agent(session)["agent_id"], harness, session)

    def message(self, body):
        """The status of the one message with this text."""
        (row,) = (row for row in self.mail.history("--search", body) if row["body"] == body)
        return self.mail.status(row)


@pytest.fixture(scope="module")
def _team():
    with Sandbox() as sandbox, ModelServer() as model:
        yield Team(sandbox, model)


@pytest.fixture
def team(_team):
    yield _team
    _team.model.reset()
