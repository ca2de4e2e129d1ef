"""The test rig: sandboxes, pinned programs, a scripted model and drivers for harnesses."""

from tests.rig.harness import Harness, Session, State, TerminalHarness
from tests.rig.model.log import Request
from tests.rig.model.script import Call, Fail, Hang, Say, Shell, Tool
from tests.rig.model.server import ModelServer
from tests.rig.sandbox import Sandbox
from tests.rig.tmux import Pane, Tmux
from tests.rig.waiting import PATIENCE, eventually, unique

__all__ = [
    "PATIENCE",
    "Call",
    "Fail",
    "Hang",
    "Harness",
    "ModelServer",
    "Pane",
    "Request",
    "Sandbox",
    "Say",
    "Session",
    "Shell",
    "State",
    "TerminalHarness",
    "Tmux",
    "Tool",
    "eventually",
    "unique",
]
