"""One module a measure. Each has `measure(effort)`, which yields figures."""

NAMES = (
    "wake",
    "commands",
    "hook",
    "mcp_server",
    "throughput",
    "scale",
    "discovery",
    "proof",
    "stuck",
    "idle",
    "relay",
    "page",
    "sweep",
)
