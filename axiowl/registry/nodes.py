"""Other machines."""

import json
import re
from typing import Any

from axiowl import settings
from axiowl.errors import AxiOwlError, NotFoundError, UsageError
from axiowl.model import LOCAL_NODE, Json
from axiowl.registry import names
from axiowl.store import sql
from axiowl.store.database import execute
from axiowl.store.evidence import timestamp
from axiowl.store.models import Node
from axiowl.system import links

# Neither may start with a dash, or hold what ssh would hand to a shell in a ProxyCommand.
_NODE_ID = re.compile(r"\w[\w.-]{0,63}")
_HOST = re.compile(r"[\w:][\w.:%-]{0,252}")
_USER = re.compile(r"\w[\w.@\\-]{0,127}")

_all = sql.Prepared(lambda: Node.select().order_by(Node.node_id))
_by_id = sql.Prepared(lambda node_id: Node.select().where(Node.node_id == node_id))


def every() -> list[Node]:
    return _all.all()


def get(node_id: str | None) -> Node | None:
    return _by_id.first(node_id)


def match(name: str) -> Node | None:
    key = names.key_of(name)
    return next((node for node in every() if key in _keys(node)), None)


def find(name: str) -> Node:
    if node := match(name):
        return node
    known = ", ".join(node.node_id for node in every()) or "none"
    raise NotFoundError(
        f"no node is called {name[:64]!r} (known: {known})", "Add it with `axiowl node add`."
    )


def check_enabled(node: Node) -> None:
    if not node.enabled:
        raise AxiOwlError(f"the node {node.node_id} is disabled", "Add it again to enable it.")


def _keys(node: Node) -> set[str]:
    return {names.key_of(n) for n in (node.node_id, node.display_name, *json.loads(node.aliases))}


def checked_id(node_id: str) -> str:
    if not _NODE_ID.fullmatch(node_id := names.key_of(node_id)) or node_id == LOCAL_NODE:
        raise UsageError(
            f"{node_id[:64]!r} cannot be a node id",
            "Use up to 64 letters, digits, dots and dashes, and not the word `local`.",
        )
    return node_id


def save(node_id: str, **values: Any) -> Node:
    """Add a node or change it. It must be verified again if the way to it changes."""
    node_id = checked_id(node_id)
    for field, shape in (("host", _HOST), ("ssh_user", _USER)):
        if values.get(field) is not None and not shape.fullmatch(values[field]):
            raise UsageError(
                f"{values[field][:64]!r} cannot be a {field}",
                "Give a plain name; ssh's options belong in ~/.ssh/config.",
            )
    if values.get("port") is not None and not 0 < values["port"] < 65536:
        raise UsageError(f"{values['port']} cannot be a port", "Give a number from 1 to 65535.")
    values["display_name"] = names.checked(values.get("display_name") or node_id)
    for name in (node_id, values["display_name"], *json.loads(values.get("aliases", "[]"))):
        if (other := match(name)) and other.node_id != node_id:
            raise AxiOwlError(
                f"the node {other.node_id} is called {name!r} already", "Choose another name."
            )
    if (node := get(node_id)) is None:
        return sql.insert(sql.draft(Node, node_id=node_id, **values))
    if sql.changes_to(node, **values).keys() & {"host", "ssh_user", "port"}:
        values["last_verified_at"] = None
    sql.update(node, **values)
    return node


def own_instance() -> str:
    """What tells this state root from every other, whatever it is called."""
    return str(execute("SELECT instance FROM machine").fetchone()[0])


def own_name() -> str:
    import socket

    return settings.current().node_name or socket.gethostname().split(".")[0]


def view(node: Node) -> Json:
    shown = ("node_id", "display_name", "host", "ssh_user", "key_path", "port", "command")
    return {
        **{field: getattr(node, field) for field in shown},
        "aliases": json.loads(node.aliases),
        "enabled": bool(node.enabled),
        "connected": links.is_up(node.node_id),
        "version": node.version,
        "last_verified_at": timestamp(node.last_verified_at),
        "last_error": node.last_error,
    }
