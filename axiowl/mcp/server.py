"""`axiowl mcp`: the tools on standard input and output.

Harnesses wait for a server's first answer, so the store is loaded only after it.
"""

import json
import logging
import os
import threading
from inspect import cleandoc, isawaitable
from typing import Any

import anyio
import anyio.to_thread
from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from pydantic import ValidationError

from axiowl import __version__
from axiowl.errors import AxiOwlError, UsageError
from axiowl.mcp.tools import INSTRUCTIONS, TOOLS
from axiowl.team import mcp_servers

_log = logging.getLogger(__name__)


def _client_of(context: ServerRequestContext[Any]) -> str:
    hello = context.session.client_params
    return hello.client_info.name if hello else ""


class _Service:
    def __init__(self, mailbox: str | None) -> None:
        self._mailbox = mailbox
        self._greeted = False

    async def list_tools(
        self, context: ServerRequestContext[Any], _: object
    ) -> types.ListToolsResult:
        if not self._greeted:
            self._greeted = True
            greeting = threading.Timer(0.01, _greet, [_client_of(context)])
            greeting.daemon = True
            greeting.start()
        return types.ListToolsResult(
            tools=[
                types.Tool(
                    name=name,
                    description=cleandoc(tool.__doc__ or "").replace("\n", " "),
                    input_schema=tool.input_schema(),
                    annotations=types.ToolAnnotations(read_only_hint=tool.read_only),
                )
                for name, tool in TOOLS.items()
            ]
        )

    async def call_tool(
        self, context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        try:
            answer, failed = await self._run(context, params), False
        except AxiOwlError as error:
            answer, failed = {**(error.receipt or {}), "error": str(error)}, True
        except Exception as error:
            _log.exception("%s failed", params.name)
            answer, failed = {"error": f"{type(error).__name__}: {error}"}, True
        text = json.dumps(answer, ensure_ascii=False, separators=(",", ":"))
        return types.CallToolResult(content=[types.TextContent(text=text)], is_error=failed)

    async def _run(
        self, context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> Any:
        from axiowl.mcp import handlers
        from axiowl.mcp.caller import Call
        from axiowl.providers.edge import Caller

        if (tool := TOOLS.get(params.name)) is None:
            raise UsageError(f"unknown tool {params.name!r}", f"Known: {', '.join(TOOLS)}.")
        raw = params.arguments or {}
        try:
            asked = tool.model_validate(
                {key: value for key, value in raw.items() if value is not None}
            )
        except ValidationError as error:
            wrong = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
            raise UsageError(f"bad arguments ({'; '.join(wrong)})") from None
        meta = (context.params or {}).get("_meta") or {}
        call = Call(Caller(_client_of(context), os.environ, meta, params.name, raw), self._mailbox)
        handler = handlers.of_tool(params.name)
        if tool.slow:
            return await anyio.to_thread.run_sync(handler, asked, call)
        answer = handler(asked, call)
        return await answer if isawaitable(answer) else answer


def _greet(client: str) -> None:
    """Enrol the session that has just opened, and see to mail that waits."""
    try:
        import axiowl.mcp.handlers  # noqa: F401  # so that the first send does not pay for it
        from axiowl.delivery import posting
        from axiowl.registry import discovery
        from axiowl.routing import identity

        discovery.discover(identity.families_of_client(client))
        posting.revive_worker()
    except Exception as error:  # each call reports its own trouble
        _log.warning("cannot enrol this session yet: %s", error)


async def _serve(mailbox: str | None) -> None:
    service = _Service(mailbox)
    server: Server[Any] = Server(
        "axiowl",
        version=__version__,
        instructions=INSTRUCTIONS,
        on_list_tools=service.list_tools,
        on_call_tool=service.call_tool,
    )
    server.middleware.clear()  # tracing, which nothing here collects
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


def serve(mailbox: str | None) -> None:
    mcp_servers.announce()
    anyio.run(_serve, mailbox)
