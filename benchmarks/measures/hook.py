"""A turn-end hook with nothing to deliver, against a bare interpreter."""

import json
import uuid

from axiowl.system.processes import python_module
from benchmarks.plumbing.figures import at_most_times, median_ms
from benchmarks.plumbing.machine import Machine
from benchmarks.plumbing.timing import Effort, interleave

_SESSION = str(uuid.uuid4())
_HOOKS = {
    "cursor": ("cursor", "stop", {"conversation_id": _SESSION, "status": "completed"}),
    "copilot": ("copilot_cli", "agentStop", {"sessionId": _SESSION, "stopReason": "end_turn"}),
    "antigravity": (
        "antigravity",
        "Stop",
        {"conversationId": _SESSION, "terminationReason": "NO_TOOL_CALL"},
    ),
}


def measure(effort: Effort):
    with Machine() as machine:
        machine.check_inbox("operator", [machine.send("operator")[1]])

        def run_hook(harness: str):
            _, event, payload = _HOOKS[harness]
            args = (harness, event, str(machine.state))
            command = python_module("axiowl.hooks", *args, python="python")
            return machine.timed(*command, stdin=json.dumps(payload))

        arms = {harness: lambda harness=harness: run_hook(harness).ms for harness in _HOOKS}
        arms["bare"] = lambda: machine.timed("python", "-c", "pass").ms
        times = interleave(arms, effort.rounds(40))

        # A hook hides its failures, so show that these same calls do take mail when there is some.
        for harness, (provider, *_) in _HOOKS.items():
            session = ("--provider", provider, "--session", _SESSION)
            machine.json("registry", "add-agent", "--name", harness, *session)
            _, message_id = machine.send(harness)
            assert message_id in run_hook(harness).output, f"the {harness} hook takes no mail"

    for harness in _HOOKS:
        yield median_ms(harness, times[harness], "bare", times["bare"], at_most_times(3))
