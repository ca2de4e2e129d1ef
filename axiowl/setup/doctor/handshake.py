"""Starting an MCP command as a harness would, to see whether it answers."""

import logging
import os
from functools import cache
from pathlib import Path

_SECONDS = 60


@cache
def version_of(command: tuple[str, ...], state_root: Path) -> str | None:
    """The version that the server gives. It gets only the few variables that any client passes."""
    import anyio
    from mcp import ClientSession, StdioServerParameters, stdio_client

    logging.getLogger("mcp").setLevel(logging.CRITICAL)  # it would print what it cannot parse
    server = StdioServerParameters(
        command=command[0], args=list(command[1:]), env={"AXIOWL_HOME": str(state_root)}
    )

    async def greet() -> str:
        with Path(os.devnull).open("w") as discarded, anyio.fail_after(_SECONDS):
            async with stdio_client(server, discarded) as streams, ClientSession(*streams) as peer:
                return (await peer.initialize()).server_info.version

    try:
        return anyio.run(greet)
    except Exception:  # it is missing, exits, hangs or talks nonsense: all mean the same here
        return None
