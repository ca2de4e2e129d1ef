"""The built-in mailbox, read as its owner would read it."""

from tests.rig.harness import Harness, Session
from tests.rig.waiting import unique


class Mailbox(Harness):
    provider = "mailbox"
    states = frozenset()
    resumes = False
    has_model = False
    proof = "transcript"

    def install(self):
        pass

    def open(self, *args, workspace=None):
        name = unique("mailbox")
        self.sandbox.json("registry", "add-agent", "--name", name, "--provider", "mailbox")
        return Session(name, self.sandbox.workspace)

    def received(self, session):
        self.sandbox.json("inbox", "--as", session.id)
        return [row["body"] for row in self.sandbox.json("inbox", "--as", session.id, "--all")]
