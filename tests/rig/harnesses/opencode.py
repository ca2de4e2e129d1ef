"""The real OpenCode."""

import contextlib
import json
import re
import sqlite3

from tests.rig import programs
from tests.rig.harness import TerminalHarness, write_json


class OpenCode(TerminalHarness):
    provider = "opencode_cli"
    programs = (programs.OPENCODE,)
    ready_text = re.compile(r"Ask anything|ctrl\+p")
    permission_text = "Permission required"
    customised_args = ("--model", "fake/m2", "--agent", "plan")

    @property
    def home(self):
        return self.sandbox.home / ".config" / "opencode"

    def configure(self):
        # With a plugin present, start-up otherwise waits over a minute for npm.
        self.sandbox.env |= {"OPENCODE_DISABLE_MODELS_FETCH": "1", "npm_config_offline": "true"}
        fake = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{self.model.url}/v1", "apiKey": "dummy"},
            "models": {"m1": {}, "m2": {"variants": {"high": {"reasoningEffort": "high"}}}},
        }
        configuration = {
            "autoupdate": False,
            "share": "disabled",
            "model": "fake/m1",
            "enabled_providers": ["fake"],
            "provider": {"fake": fake},
            "permission": {"bash": {"touch *": "ask"}},
        }
        write_json(self.home / "opencode.json", configuration)
        # As after a first run online. Otherwise each start tries npm again, under a lock that
        # outlasts a kill by a minute.
        (self.home / "node_modules").mkdir(exist_ok=True)
        installed = {"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}}
        write_json(self.home / "package-lock.json", installed)

    def command(self, session):
        return ["opencode", *(("--session", session.id) if session.id else session.args)]

    def settings(self, session):
        ((agent, model),) = self.query("SELECT agent, model FROM session WHERE id = ?", session.id)
        return {"agent": agent, "model": {"variant": "default"} | json.loads(model)}

    def query(self, sql, *parameters):
        path = self.sandbox.home / ".local" / "share" / "opencode" / "opencode.db"
        with contextlib.closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as database:
            return database.execute(sql, parameters).fetchall()
