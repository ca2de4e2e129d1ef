"""What the sweep runs. A test keeps this in step with the commands and tools that exist."""

from typing import NamedTuple


class Case(NamedTuple):
    """Commands split by `;`, of which the last is timed. It may be a tool, with `KEY=VALUE`s."""

    script: str
    expect: str
    """Printed only if the work was done."""
    grows_with: str = ""
    """The input that its job must go through: messages, agents, waiting or body."""
    as_session: bool = False

    @property
    def lines(self) -> list[str]:
        return self.script.split("; ")

    @property
    def is_tool(self) -> bool:
        return self.lines[-1].startswith("axiowl_")

    @property
    def title(self) -> str:
        return self.lines[-1].replace("{", "").replace("}", "")[:50]


_MAILBOX = "registry add-agent --provider mailbox --name {name}"
_NODE = "node add --host 127.0.0.1 --port {port} --key {key} --id"

CASES = (
    Case("version", "axiowl"),
    Case("status", "Queue depth"),
    Case("status {waiting}", "session_closed"),
    Case("send --from operator --to closed --body Hello", "session_closed"),
    Case("send --from operator --to agent-3 --body Hello --key {name}", "Message ID"),
    Case("send --from agent-2 --to agent-0 --body Hello --reply-to {sent}", "Message ID"),
    Case("send --from operator --to agent-3 --stdin", "Message ID", "body"),
    Case("wait {sent}", "accepted_by_provider"),
    Case("ack {received}", "{received}"),
    Case("inbox --as agent-4 --all", "agent-", "messages"),
    Case("list agents", "agent-0"),
    Case("list agents --here --json", "[]"),
    Case("list agents --provider codex", "session 12"),
    Case("list agents --all", "session 39", "agents"),
    Case("list messages", "agent-"),
    Case("list messages --agent agent-5", "agent-5"),
    Case("list messages --since 7d", "agent-"),
    Case("list messages --state failed --json", "[]"),
    Case("list messages --unanswered --json", "[]"),
    Case("list messages --thread {sent} --json", "{sent}"),
    Case("list messages --search nowhere --json", "[]", "messages"),
    Case("discover all", "folder"),
    Case("discover remote", "remote"),
    Case(_MAILBOX, "{name}"),
    Case("registry alias agent-6 {name}", "{name}"),
    Case("registry enable closed; registry disable closed", "closed", "waiting"),
    Case("registry disable closed; registry enable closed", "closed", "waiting"),
    Case(f"{_MAILBOX}; registry remove {{name}}", "{name}"),
    Case(
        "create --provider folder --name {name}; registry rebind {name} --session {session} --json",
        "{session}",
    ),
    Case("registry export", "Wrote", "agents"),
    Case("registry export; registry import", "agents", "agents"),
    Case("create --provider folder --name {name}", "{name}"),
    Case(f"{_MAILBOX}; rename {{name}} {{name}}b", "{name}b"),
    Case("launch folder -n {name} -- opened", "opened"),
    Case("policy agent-7 accept", "accept"),
    Case("external agent-7 all", "all"),
    Case("resolve {waiting} abandon --json", "abandoned"),
    Case("prune --older-than 3650d --json", '"messages": 0'),
    Case("prune --older-than 1d --dry-run --json", '"dry_run": true', "messages"),
    Case(f"{_NODE} box --json", '"last_error": null'),
    Case("node list", "box"),
    Case("node verify --id box", "box"),
    Case(f"{_NODE} {{name}}; node remove --id {{name}}", "{name}"),
    Case("uninstall codex --yes; install codex --yes", "Codex"),
    Case("install codex --yes; uninstall codex --yes", "Codex"),
    Case("worker status", "pid"),
    Case("worker start; worker stop", "not running"),
    Case("worker stop; worker start", "pid"),
    Case("install codex --yes; doctor", "No problems", "messages"),
    Case("axiowl_whoami", "agent-0"),
    Case("axiowl_list_agents", "agent-0"),
    Case("axiowl_list_agents all=true", "session 39", "agents"),
    Case("axiowl_send_message to=agent-3 body={name}", "accepted_by_axiowl", as_session=True),
    Case("axiowl_send_message to=closed body=Hello", "session_closed"),
    Case("axiowl_send_message to=agent-3 body={body}", "accepted_by_axiowl", "body"),
    Case("axiowl_message_status message_id={sent}", "accepted_by_provider"),
    Case("axiowl_wait message_id={sent}", "reached"),
    Case("axiowl_list_pending", "session_closed"),
    Case("axiowl_fetch_message message_id={received_body}", "please look", "body"),
    Case("axiowl_ack message_id={received}", '"ack"'),
    Case("axiowl_create_agent provider=folder name={name}", "{name}", as_session=True),
    Case("axiowl_rename_agent name={name}", "{name}", as_session=True),
    Case("axiowl_register_agent provider=mailbox name={name}", "{name}"),
    Case("axiowl_discover", "folder"),
    Case("axiowl_status", "queue_depth"),
    Case("axiowl_list_nodes", "box"),
)

ELSEWHERE = {
    "mcp": "mcp_server",
    "relay-session": "relay",
    "ui": "page",
    "worker run": "scale",
}
"""Commands that do not end by themselves, and the measure that times their start or their work."""
