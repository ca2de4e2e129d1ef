"""What the model does next, in the same words for every dialect."""

import threading
from dataclasses import dataclass, field

from tests.rig.waiting import eventually


@dataclass
class Say:
    """Answer with text, which ends the turn."""

    text: str = "ok"


@dataclass
class Fail:
    """Answer with an HTTP error. Harnesses do not retry the default."""

    status: int = 400


@dataclass
class Call:
    """Call a tool by the exact name that the harness gives it."""

    name: str
    arguments: dict = field(default_factory=dict)
    namespace: str | None = None


@dataclass
class Shell:
    """Call the harness's shell tool, adding `extra` to its arguments."""

    command: str
    extra: dict = field(default_factory=dict)


class Tool:
    """Call an AxiOwl tool, however the harness spells it: `Tool("axiowl_whoami")`."""

    def __init__(self, name, /, **arguments):
        self.name = name
        self.arguments = arguments


class Hang:
    """Keep the session busy until `release`, then go on to the next step."""

    def __init__(self):
        self.reached = threading.Event()
        self.released = threading.Event()

    def wait(self):
        eventually(self.reached.is_set, "the model to be asked")

    def release(self):
        self.released.set()


@dataclass
class Rule:
    """Steps to take when a request matches. Made by `ModelServer.on`."""

    trigger: object
    steps: tuple
    session: str | None
    times: float
    fired: list = field(default_factory=list)
    """The requests that set it off."""
    results: list = field(default_factory=list)
    """What its tool calls returned."""

    def matches(self, request):
        if len(self.fired) >= self.times or self.session not in (None, request.session):
            return False
        if callable(self.trigger):
            return self.trigger(request)
        return any(self.trigger in text for text in request.inputs)

    def result(self, index=0):
        """Wait for what one of its tool calls returned."""
        return eventually(lambda: self.results[index:], f"a tool result after {self.trigger!r}")[0]
