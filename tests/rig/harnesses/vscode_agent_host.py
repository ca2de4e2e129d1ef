"""A stand-in for VS Code's agent host, used as a VS Code window would use it."""

import contextlib
import json
import subprocess
import sys
import uuid

from websockets.sync.client import connect, unix_connect

from tests.rig import processes
from tests.rig.harness import Session
from tests.rig.model.script import Shell
from tests.rig.stand_ins.driving import SCRIPTS, StandIn
from tests.rig.waiting import PATIENCE, eventually, unique

PROGRAM = SCRIPTS / "vscode_agent_host.py"
ROOT = "ahp-root://"
NEEDS_INPUT = 24


class AgentHost(StandIn):
    """`set` takes its `fault`, `version` and `tcp`."""

    provider = "vscode_copilot_backed"
    resumes = False

    def __init__(self, sandbox, model):
        super().__init__(sandbox, model)
        config = "Library/Application Support" if sys.platform == "darwin" else ".config"
        self.data = sandbox.home / config / "Code"
        self.entry = self._process = None
        self._choices = {}

    def configure(self):
        (self.data / "User").mkdir(parents=True)
        self.set(model_url=self.model.url)

    def reopen(self, _session=None):
        if self._process is None:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
            self._process = self.sandbox.spawn(sys.executable, PROGRAM, self.data, **pipes)
            self.entry = json.loads(self._process.stdout.readline())

    def close(self, _session=None):
        self._process.stdin.close()
        self._process.wait()
        self._process = None

    def kill(self, _session=None):
        processes.kill_tree(self._process.pid)
        self._process.wait()
        self._process = None

    def open(self, *, workspace=None, choices=(), provider="copilotcli", **options):
        self.reopen()
        scheme = "ahp-session" if self._version == "1.0.0" else provider
        session = Session(f"{scheme}:/{uuid.uuid4()}", workspace or self.sandbox.workspace)
        folders = [session.workspace.as_uri()]
        self.ask(
            "createSession", session.id, provider=provider, workingDirectories=folders, **options
        )
        self._choices[session] = dict(choices)
        self.run_turn(session)
        return session

    def open_customised(self):
        return self.open(choices={"model": {"id": "m2"}, "agent": {"uri": "file:///review.md"}})

    def state(self, session):
        return self.ask("subscribe", session.id)["snapshot"]["state"]

    def chat(self, session):
        return self.ask("subscribe", self.state(session)["defaultChat"])["snapshot"]["state"]

    def act(self, session, kind, /, **fields):
        channel = self.state(session)["defaultChat"] if kind.startswith("chat/") else session.id
        with self._link() as link:
            self._request(link, "subscribe", channel)
            params = {"channel": channel, "clientSeq": 1, "action": {"type": kind, **fields}}
            link.send(json.dumps({"jsonrpc": "2.0", "method": "dispatchAction", "params": params}))
            while "origin" not in (echo := json.loads(link.recv(PATIENCE))["params"]):
                pass
        assert "rejectionReason" not in echo, echo

    def type_prompt(self, session, text):
        eventually(lambda: "activeTurn" not in self.chat(session), "the last turn to end")
        self.act(session, "chat/turnStarted", message=self._message(session, text))

    def type_draft(self, session, text):
        self.act(session, "chat/draftChanged", draft=self._message(session, text))

    def clear_draft(self, session):
        self.act(session, "chat/draftChanged")

    def screen(self, session):
        return json.dumps(self.chat(session), ensure_ascii=False)

    def settings(self, session):
        last = self.chat(session)["turns"][-1]["message"]
        model = self.model.last_request(session.id).model
        return model, last.get("agent"), self.state(session)["config"]

    @contextlib.contextmanager
    def at_permission_prompt(self, session):
        prompt, approved = unique("prompt"), session.workspace / unique("approved")
        self.model.on(prompt, Shell(f"touch {approved}"))
        self.type_prompt(session, prompt)
        eventually(lambda: self.state(session)["status"] == NEEDS_INPUT, "the prompt")
        try:
            yield
            assert not approved.exists(), "something other than the user answered the prompt"
        finally:
            self.act(session, "chat/toolCallConfirmed")
            eventually(approved.exists, "the approved command to run")

    def ask(self, method, channel, **params):
        with self._link() as link:
            return self._request(link, method, channel, **params)

    @property
    def _version(self):
        return self.entry["protocolVersion"]

    def _message(self, session, text):
        return {"text": text, "origin": {"kind": "user"}, **self._choices.get(session, {})}

    @contextlib.contextmanager
    def _link(self):
        where, path = self.entry["endpoint"], f"/?tkn={self.entry['connectionToken']}"
        if where["type"] == "tcp":
            link = connect(f"ws://{where['host']}:{where['port']}{path}", max_size=None)
        else:
            link = unix_connect(where["path"], f"ws://localhost{path}", max_size=None)
        with link:
            self._request(link, "initialize", ROOT, protocolVersions=[self._version], clientId="ui")
            yield link

    def _request(self, link, method, channel, **params):
        request = {"id": 1, "method": method, "params": {"channel": channel, **params}}
        link.send(json.dumps({"jsonrpc": "2.0", **request}))
        while "id" not in (reply := json.loads(link.recv(PATIENCE))):
            pass
        assert "error" not in reply, reply
        return reply["result"]
