"""Every provider, and the little that must be known without importing it."""

import os
from collections.abc import Mapping
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from axiowl.errors import UsageError
from axiowl.model import MAILBOX, REMOTE

if TYPE_CHECKING:
    from axiowl.providers.edge import Edge
    from axiowl.providers.integration import Integration


class Family(NamedTuple):
    """Providers that share one session store, and so one edge."""

    name: str
    providers: tuple[str, ...]
    edge: str = ""  # "module:Class" under axiowl.providers
    integration: str = ""  # likewise; a harness's families share one
    reply_tool: str = "axiowl_send_message"  # as this harness spells it to its model
    mcp_clients: tuple[str, ...] = ()  # what its `clientInfo.name` starts with
    shell_variable: str = ""  # holds the root session's id in the commands that it runs
    session_variables: tuple[str, ...] = ()  # others that tie a process to one session
    gates_bypass: bool = False  # it has its own gate for sessions that bypass approvals
    can_create: bool = False
    can_rename: bool = False


_VSCODE_CLIENTS = ("Visual Studio Code", "code-server", "VSCodium", "Code - OSS")

FAMILIES = (
    Family(MAILBOX, (MAILBOX,)),  # its mail stays in the store, so it needs no edge
    Family(REMOTE, (REMOTE,)),
    Family(
        "codex",
        ("codex_cli", "codex"),
        "codex.edge:CodexEdge",
        "codex.integration:CodexIntegration",
        can_create=True,
        can_rename=True,
        reply_tool="mcp__axiowl__axiowl_send_message",
        mcp_clients=("codex-mcp-client",),
        shell_variable="CODEX_SESSION_ID",
        session_variables=("CODEX_THREAD_ID", "CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED"),
    ),
    Family(
        "claude",
        ("claude_code_cli",),
        "claude.edge:ClaudeEdge",
        "claude.integration:ClaudeIntegration",
        can_create=True,
        can_rename=True,
        reply_tool="mcp__axiowl__axiowl_send_message",
        mcp_clients=("claude-code",),
        shell_variable="CLAUDE_CODE_SESSION_ID",
        session_variables=(
            "CLAUDECODE",
            "CLAUDE_PID",
            "CLAUDE_PROJECT_DIR",
            "CLAUDE_CODE_ENTRYPOINT",
            "CLAUDE_CODE_MESSAGING_SOCKET",
            "CLAUDE_CODE_MESSAGING_TOKEN",
            "CLAUDE_CODE_CHILD_SESSION",
            "CLAUDE_CODE_CHILD_NOTES_DIR",
            "CLAUDE_CODE_LAUNCHED_BY_SESSION_IDS",
            "CLAUDE_CODE_SESSION_ATTENDED",
            "CLAUDE_CODE_STARTER_READS_FOLDER_SETTINGS",
            "CLAUDE_CODE_EXECPATH",
            "CLAUDE_CODE_PERSONS_COREDUMP_FILTER",
            "CLAUDE_EFFORT",
            "AI_AGENT",
        ),
        gates_bypass=True,
    ),
    Family(
        "opencode",
        ("opencode_cli",),
        "opencode.edge:OpenCodeEdge",
        "opencode.integration:OpenCodeIntegration",
        can_create=True,
        can_rename=True,
        reply_tool="axiowl_axiowl_send_message",
        mcp_clients=("opencode",),
        shell_variable="AXIOWL_OPENCODE_SESSION",
        session_variables=("OPENCODE", "OPENCODE_PID", "AGENT"),
    ),
    Family(
        "copilot",
        ("copilot_cli",),
        "copilot.edge:CopilotEdge",
        "copilot.integration:CopilotIntegration",
        can_create=True,
        can_rename=True,
        reply_tool="axiowl-axiowl_send_message",
        mcp_clients=("copilot-cli",),
        shell_variable="COPILOT_AGENT_SESSION_ID",
        session_variables=("COPILOT_CLI", "COPILOT_EXTENSION_PARENT_PID"),
    ),
    Family(
        "vscode",
        ("vscode_native",),
        "vscode.native:NativeEdge",
        "vscode.integration:VSCodeIntegration",
        can_create=True,
        can_rename=True,
        reply_tool="mcp_axiowl_axiowl_send_message",
        mcp_clients=_VSCODE_CLIENTS,
    ),
    Family(
        "vscode-copilot",
        ("vscode_copilot_backed",),
        "vscode.copilot_backed:CopilotBackedEdge",
        "vscode.integration:VSCodeIntegration",
        can_create=True,
        can_rename=True,
        reply_tool="mcp_axiowl_axiowl_send_message",
        mcp_clients=(*_VSCODE_CLIENTS, "copilot-cli"),
    ),
    Family(
        "cursor",
        ("cursor",),
        "cursor.editor:EditorEdge",
        "cursor.integration:CursorIntegration",
        mcp_clients=("cursor-vscode",),
    ),
    Family(
        "cursor-cli",
        ("cursor_cli",),
        "cursor.cli:CliEdge",
        "cursor.integration:CursorIntegration",
        can_create=True,
        mcp_clients=("Cursor",),
    ),
    Family(
        "antigravity",
        ("antigravity",),
        "antigravity.app:AppEdge",
        "antigravity.integration:AntigravityIntegration",
        mcp_clients=("antigravity-client",),
        shell_variable="ANTIGRAVITY_CONVERSATION_ID",
        session_variables=("ANTIGRAVITY_LS_ADDRESS", "ANTIGRAVITY_CSRF_TOKEN"),
    ),
    Family(
        "antigravity-cli",
        ("antigravity_cli",),
        "antigravity.cli:CliEdge",
        "antigravity.integration:AntigravityIntegration",
        can_create=True,
        mcp_clients=("antigravity-client",),
        shell_variable="ANTIGRAVITY_CONVERSATION_ID",
    ),
)
HARNESSES = tuple(family for family in FAMILIES if family.integration)
PROVIDERS = {provider: family for family in FAMILIES for provider in family.providers}

_SHORT_FORMS = {
    "claude": "claude_code_cli",
    "claude_code": "claude_code_cli",
    "opencode": "opencode_cli",
    "copilot": "copilot_cli",
    "vscode": "vscode_native",
    "vscode_copilot": "vscode_copilot_backed",
    "cursor_agent": "cursor_cli",
    "agy": "antigravity_cli",
}


def find_provider(spelling: str) -> str | None:
    word = spelling.strip().lower().replace("-", "_").replace(" ", "_")
    return word if word in PROVIDERS else _SHORT_FORMS.get(word)


def normalise(spelling: str) -> str:
    if provider := find_provider(spelling):
        return provider
    raise UsageError(f"unknown provider {spelling[:60]!r}", f"Known: {', '.join(PROVIDERS)}.")


def family_of(provider: str) -> Family:
    return PROVIDERS[provider]


def edge_of(family: Family) -> "Edge":
    edge: Edge = _instance(family.edge)  # type: ignore[assignment]
    return edge


def integration_of(family: Family) -> "Integration":
    integration: Integration = _instance(family.integration)  # type: ignore[assignment]
    return integration


_instances: dict[str, object] = {}


def _instance(reference: str) -> object:
    if reference not in _instances:
        module, name = reference.split(":")
        made = getattr(import_module(f"axiowl.providers.{module}"), name)()
        _instances.setdefault(reference, made)  # of two threads that race here, both get the first
    return _instances[reference]


def without_session_identity(env: Mapping[str, str] = os.environ) -> dict[str, str]:
    """An environment for a process that must not pass for the session that started it."""
    tied = {name for f in HARNESSES for name in (f.shell_variable, *f.session_variables)}
    return {name: value for name, value in env.items() if name not in tied}
