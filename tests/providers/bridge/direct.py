"""Driving an edge directly, against a real harness that one module's tests share."""

import uuid
from dataclasses import dataclass

import pytest

from axiowl.providers import table
from axiowl.providers.edge import Letter, Target
from tests.rig import ModelServer, Sandbox, eventually, unique


def a_letter(text="Please run the tests."):
    message_id = str(uuid.uuid4())
    visible = f"[AxiOwl message {message_id}]\n{text}\n{unique('end')}"
    return Letter(message_id, visible, "operator", "operator")


@dataclass
class Written:
    target: Target
    letter: Letter
    mark: dict
    reports: list


class Direct:
    def __init__(self, harness):
        self.harness, self.model, self.sandbox = harness, harness.model, harness.sandbox
        self.edge = table.edge_of(table.family_of(harness.provider))
        self.home = self.edge.home(self.sandbox.env)

    def target(self, session):
        return Target(self.harness.provider, session.id, self.home, "", str(session.workspace))

    def look(self, session):
        return self.edge.look(self.target(session))

    def wait_until(self, session, check):
        """The first presence that passes `check`, or that has that condition."""
        passes = check if callable(check) else lambda found: found.condition == check
        return eventually(
            lambda: passes(found := self.look(session)) and found,
            f"a presence: {check}",
            explain=lambda: f"{self.look(session)}\n{session.pane and session.pane.screen()}",
        )

    def deny(self, session):
        """Press Esc at a permission prompt, which ignores keys for its first moment."""

        def dismissed():
            if self.look(session).condition == "blocked":
                session.pane.press("Escape")
            return self.look(session).condition == "idle"

        session.pane.wait_until(dismissed, "the prompt to be dismissed", interval=1)

    def write(self, session, text="Please run the tests."):
        target, letter = self.target(session), a_letter(text)
        with self.edge.route(target, self.look(session)) as route:
            return Written(target, letter, route.mark, list(route.write(letter)))

    def wait_for(self, written, seen):
        """The first report of that kind."""

        def reported():
            fresh = self.edge.observe(written.target, written.letter, written.mark)
            written.reports += [report for report in fresh if report not in written.reports]
            return [report for report in written.reports if report.seen is seen]

        return eventually(reported, str(seen), explain=lambda: f"{written.reports}")[0]


def shared_fixtures(driver):
    """The fixtures `direct`, `sandbox`, `opened` and `session`, for a module to bind."""

    @pytest.fixture(scope="module")
    def direct():
        with Sandbox() as box, ModelServer() as model:
            yield Direct(driver(box, model).start())

    @pytest.fixture(autouse=True)
    def sandbox(direct):
        with direct.sandbox.as_environment():
            yield direct.sandbox
        direct.model.reset()

    @pytest.fixture(scope="module")
    def opened(direct):
        return direct.harness.open()

    @pytest.fixture
    def session(direct, opened):
        direct.wait_until(opened, "idle")
        return opened

    return direct, sandbox, opened, session
