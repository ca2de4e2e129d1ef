"""Which session makes an MCP call. OpenCode does not say, so the plugin in its process is asked."""

from pydantic import BaseModel

from axiowl.errors import AxiOwlError
from axiowl.providers.edge import Caller
from axiowl.providers.opencode.presence import HOST
from axiowl.providers.plumbing.bridge import client, roster


class _Vouched(BaseModel, strict=True):
    session: str | None


def session_behind(caller: Caller, ticket: str) -> str | None:
    """A ticket counts only if the plugin of the calling process issued it for a running call."""
    for bridge in roster.listed(HOST):
        if str(bridge.pid) == caller.env.get("OPENCODE_PID"):
            try:
                return client.call(bridge.address, "caller", _Vouched, ticket=ticket).session
            except AxiOwlError:
                continue  # the socket of an earlier process with this pid
    return None
