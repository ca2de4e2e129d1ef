"""Sending and following messages through the real command line."""

import json
import re

from tests.rig.model.script import Tool
from tests.rig.waiting import eventually

PROOFS = ("none", "provider", "transcript", "turn", "ack", "reply")


class Mail:
    def __init__(self, sandbox):
        self._sandbox = sandbox

    def send(self, to, body, *options, sender="operator", status=0):
        """Return the receipt."""
        command = ("send", "--to", to, "--from", sender, "--stdin", *options)
        return self._sandbox.json(*command, stdin=body, status=status)

    def status(self, message):
        """The present status of a receipt, or of any other row with a `message_id`."""
        return self._sandbox.json("status", message["message_id"], status=None)

    def wait_until(self, message, check, what):
        """Return the first status that passes `check`."""
        __tracebackhide__ = True
        return eventually(
            lambda: check(status := self.status(message)) and status,
            what,
            interval=0.1,
            explain=lambda: self.describe(message),
        )

    def wait_for_proof(self, message, level):
        __tracebackhide__ = True
        status = self.wait_until(
            message, lambda s: proves(s, level) or s["state"] == "failed", f"proof `{level}`"
        )
        assert proves(status, level), self.describe(message)
        return status

    def describe(self, message):
        brief = {k: v for k, v in self.status(message).items() if "body" not in k}
        return json.dumps(brief, indent=1)

    def history(self, *filters):
        return self._sandbox.json("list", "messages", *filters)

    def agent(self, session):
        """The registry's one row for this session."""
        rows = self._sandbox.json("list", "agents", "--all")
        rows = [r for r in rows if session.id in (r["provider_session_id"], r["display_name"])]
        assert len(rows) == 1, f"{session.id} has {len(rows)} rows"
        return rows[0]


def proves(status, level):
    return PROOFS.index(status["proof"]) >= PROOFS.index(level)


def writes(status):
    """How often AxiOwl began to write this message."""
    return sum(stage["stage"] == "provider_write_started" for stage in status["stages"])


def reply(body):
    """A step that knows only what the message tells it: it follows the reply instructions."""

    def follow_the_instructions(request):
        pattern = r'call (\S+) with to="([^"]+)" and reply_to="([^"]+)"'
        spelled, to, reply_to = re.findall(pattern, request.text)[-1]
        text = body() if callable(body) else body
        # Codex offers its MCP tools inside a namespace.
        offered = [name for name in request.tools if name in (spelled, spelled.split("__")[-1])]
        assert offered, f"{spelled} is not among {request.tools}"
        return Tool(offered[0], to=to, reply_to=reply_to, body=text)

    return follow_the_instructions
