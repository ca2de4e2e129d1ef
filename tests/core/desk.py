"""AxiOwl inside the test's own process: the real commands and store, a clock that the test
moves, and a worker that runs only when told."""

import json
import os
import runpy
import time

from axiowl.workers.line_watch import LineWatch
from axiowl.workers.proof_watch import ProofWatch
from click.testing import CliRunner

import axiowl.providers
from axiowl.cli.main import cli
from axiowl.delivery import attempt, upkeep
from axiowl.providers import table
from axiowl.store import database, queue
from axiowl.system import worker
from tests.core.folder_harness import SITE, FolderSession


class AtOnce:
    """Lanes that run each job on the spot."""

    def run(self, lane, job):
        job()

    def is_busy(self, lane):
        return False


class Desk:
    def __init__(self, sandbox, monkeypatch):
        self.sandbox, self.skipped = sandbox, 0.0
        real_time = time.time
        monkeypatch.setattr(time, "time", lambda: real_time() + self.skipped)
        monkeypatch.setattr(worker, "is_running", lambda: True)
        monkeypatch.setitem(queue.handlers, "deliver", attempt.attempt)
        monkeypatch.setattr(table, "HARNESSES", ())
        monkeypatch.setattr(table, "PROVIDERS", dict(table.PROVIDERS))
        monkeypatch.setattr(axiowl.providers, "__path__", list(axiowl.providers.__path__))
        monkeypatch.setenv("AXIOWL_DEBUG", "1")
        monkeypatch.chdir(sandbox.workspace)
        runpy.run_path(str(SITE / "sitecustomize.py"))

    def close(self):
        database.close()

    def run(self, *args, stdin=None, env=None):
        return CliRunner().invoke(cli, list(map(str, args)), stdin, env, catch_exceptions=False)

    def json(self, *args, status=0, **options):
        done = self.run(*args, "--json", **options)
        assert done.exit_code == status, done.output
        return json.loads(done.stdout)

    def session(self, name=None, **state):
        """An open session, given `name` through AxiOwl."""
        session = FolderSession(os.environ["HOME"], **state)
        if name:
            self.json(
                "registry",
                "add-agent",
                "--name",
                name,
                "--provider",
                "folder",
                "--session",
                session.id,
            )
        return session

    def mailbox(self, name):
        return self.json("registry", "add-agent", "--name", name, "--provider", "mailbox")

    def receipt(self, to, body="hello", *options, by="operator", status=0):
        """`by` is a name to claim, or the session from whose shell the command runs."""
        sender, env = (("--from", by), None) if isinstance(by, str) else ((), by.shell)
        return self.json(
            "send", "--to", to, "--body", body, *sender, *options, env=env, status=status
        )

    def send(self, *args, **options):
        return self.receipt(*args, **options)["message_id"]

    def status(self, message_id):
        return self.json("status", message_id)

    def standing(self, message_id):
        shown = self.status(message_id)
        return shown["state"], shown["waiting"]

    def stages(self, message_id):
        return [stage["stage"] for stage in self.status(message_id)["stages"]]

    def agent(self, name):
        (row,) = (
            r
            for r in self.json("list", "agents", "--all")
            if name in (r["display_name"], r["provider_session_id"])
        )
        return row

    def configure(self, text):
        self.sandbox.state.mkdir(exist_ok=True)
        (self.sandbox.state / "config.toml").write_text(text, encoding="utf-8")

    def log(self, name):
        return [
            json.loads(line)
            for line in (self.sandbox.state / "logs" / name).read_text().splitlines()
        ]

    def run_tasks(self):
        while queue.has_tasks():
            queue.huey.dequeue().execute()

    def work(self, after=0.0):
        """Let `after` seconds pass, then do all that the worker would."""
        self.skipped += after
        for _ in range(2):
            self.run_tasks()
            upkeep.expire_unwritten()
            upkeep.cut_off_dead_claims(lambda _: False)
            for watch in (ProofWatch(AtOnce()), LineWatch(AtOnce(), AtOnce())):
                watch.reload()
                watch.tick()
        self.run_tasks()

    def notices(self, mailbox="operator"):
        self.work(after=1.5)
        return [row["body"] for row in self.json("inbox", "--as", mailbox) if row["notice"]]
