"""An MCP server's start-up and memory, against an empty server on the same SDK."""

import statistics
import time

from benchmarks.plumbing.figures import Figure, at_most_over, at_most_times, median_ms
from benchmarks.plumbing.machine import Machine, resident_mb
from benchmarks.plumbing.mcp_client import McpClient
from benchmarks.plumbing.timing import Effort, interleave

_EMPTY = """
import anyio
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

async def list_tools(context, params):
    return types.ListToolsResult(tools=[])

async def serve():
    server = Server("empty", on_list_tools=list_tools)
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())

anyio.run(serve)
"""
_SETTLE = 0.2


def measure(effort: Effort):
    with Machine() as machine:
        machine.start_worker()
        sent = []

        def weigh(client: McpClient) -> tuple[float, float]:
            time.sleep(_SETTLE)
            megabytes = resident_mb(client.process)
            client.close()
            return client.start_up_ms, megabytes

        def ours() -> tuple[float, float]:
            # Under a harness's name it also loads that provider, to enrol the session.
            client = McpClient(machine, "axiowl", "mcp", "--as", "sender", client="claude-code")
            client.call("axiowl_list_agents")
            sent.append(client.send("operator")[1])
            return weigh(client)

        arms = {"ours": ours, "empty": lambda: weigh(McpClient(machine, "python", "-c", _EMPTY))}
        samples = interleave(arms, effort.rounds(11))
        machine.check_inbox("operator", sent)

    (times, sizes), (empty_times, empty_sizes) = (zip(*samples[arm], strict=True) for arm in arms)
    yield median_ms("start to the list of tools", times, "empty", empty_times, at_most_times(1.2))
    size, empty_size = statistics.median(sizes), statistics.median(empty_sizes)
    yield Figure(
        "resident, after a list and a send", size, "MB", "empty", empty_size, at_most_over(15)
    )
