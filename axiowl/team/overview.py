"""The state of the whole installation, with what needs its owner first."""

import json
import sys
from contextlib import suppress

from axiowl import __version__, paths
from axiowl.model import Json, Phase
from axiowl.registry import nodes
from axiowl.store import mirror, sql
from axiowl.store.models import Agent, Message, Task
from axiowl.system import locks, worker
from axiowl.team import needs

INSTALLED_FOLDER = "installed"  # `install` keeps a NAME.json here for each integration
UI_LOCK, UI_NOTE = "ui.lock", "ui.json"  # the page holds the one and describes itself in the other


def local_service() -> Json:
    if locks.is_held(paths.run_file(UI_LOCK)):
        with suppress(OSError, ValueError):
            note = json.loads(paths.run_file(UI_NOTE).read_bytes())
            return {"running": True, **{key: note.get(key) for key in ("url", "pid", "version")}}
    return {"running": False}


def overview() -> Json:
    known = nodes.every()
    roles = {"dials other nodes" if node.host else "is dialled" for node in known}
    waiting = Message.select().where(Message.phase.in_([Phase.QUEUED, Phase.TRANSIT]))
    installed = paths.state_root() / INSTALLED_FOLDER
    return {
        "needs_owner": needs.of_owner(),
        "state_root": str(paths.state_root()),
        "database": str(paths.database()),
        "logs": [str(paths.log_file(name)) for name in mirror.LOGS],
        "executable": sys.argv[0],
        "version": __version__,
        "integrations": sorted(path.stem for path in installed.glob("*.json")),
        "role": " and ".join(sorted(roles)) or "local",
        "agents": sql.count(Agent.select()),
        "nodes": len(known),
        "queue_depth": sql.count(waiting),
        "tasks": sql.count(Task.select()),
        "worker": worker.describe(),
        "local_service": local_service(),
    }
