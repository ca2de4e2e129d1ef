"""The tools as a model sees them. Every word here is paid for on every turn."""

from typing import Any, ClassVar, Literal

from pydantic import BaseModel, ConfigDict, Field

INSTRUCTIONS = (
    "AxiOwl carries messages between agent sessions. Messages to you, replies included, arrive "
    "by themselves and wake you: do not poll. Do not send thanks or acknowledgements."
)


class Tool(BaseModel):
    # Unknown arguments are dropped: a harness may add its own, and none can name a sender.
    model_config = ConfigDict(extra="ignore", defer_build=True)

    tool_name: ClassVar[str]
    read_only: ClassVar[bool] = False
    slow: ClassVar[bool] = False  # it may take seconds, so it must not hold up other calls

    @classmethod
    def input_schema(cls) -> dict[str, Any]:
        schema = cls.model_json_schema()
        for described in (schema, *schema["properties"].values()):
            described.pop("title", None)
        del schema["description"]
        return schema


class Whoami(Tool):
    """Your own name and agent id, as your host reports them."""

    tool_name = "axiowl_whoami"
    read_only = True


class ListAgents(Tool):
    """The agents that you can message: open and named ones first."""

    tool_name = "axiowl_list_agents"
    read_only = slow = True
    provider: str = ""
    here: bool = Field(False, description="Only your workspace")
    all: bool = Field(False, description="Every stored session; may be thousands")


class SendMessage(Tool):
    """Send a message to another agent and wake it. The receipt proves only that AxiOwl stored
    it, not that it was read. Never send it again: you are told if it fails. Any reply arrives
    by itself, so end your turn instead of polling. Do not send thanks."""

    tool_name = "axiowl_send_message"
    to: str = Field(description="Name, agent id or NAME@NODE; `operator` is the user")
    body: str
    reply_to: str = Field("", description="Id of the message that this answers")
    expect_reply: bool = Field(False, description="You are told if no answer comes")


class MessageStatus(Tool):
    """How far one of your messages got, and what that does and does not prove. Do not poll."""

    tool_name = "axiowl_message_status"
    read_only = True
    message_id: str


class Wait(Tool):
    """Wait for a message of yours to reach a proof level; for `reply`, return the answer.
    Only if you cannot go on without it: replies also arrive by themselves."""

    tool_name = "axiowl_wait"
    message_id: str
    level: Literal["provider", "transcript", "turn", "ack", "reply"] = Field(
        "provider", alias="for"
    )
    timeout: float = Field(50, ge=0, le=600, description="Seconds")


class ListPending(Tool):
    """Mail that waits for you, and mail of yours that has not gone yet, with the reasons."""

    tool_name = "axiowl_list_pending"
    read_only = True


class FetchMessage(Tool):
    """Read a message that you sent, or take one that waits for you. It will not come again."""

    tool_name = "axiowl_fetch_message"
    message_id: str


class Ack(Tool):
    """Record that you received a message, without waking its sender."""

    tool_name = "axiowl_ack"
    message_id: str


class CreateAgent(Tool):
    """Create a named session that works unattended, with its harness's default permissions."""

    tool_name = "axiowl_create_agent"
    slow = True
    provider: str = Field(description="codex, claude, opencode or copilot")
    name: str
    cwd: str = Field("", description="Its workspace; by default yours")
    body: str = Field("", description="Its first message")


class RenameAgent(Tool):
    """Change your own name."""

    tool_name = "axiowl_rename_agent"
    slow = True
    name: str


class Discover(Tool):
    """Look for sessions that are not listed yet."""

    tool_name = "axiowl_discover"
    read_only = slow = True
    scope: str = Field("all", description="all, remote, or a provider")


class Status(Tool):
    """Whether AxiOwl is working, and what needs its owner."""

    tool_name = "axiowl_status"
    read_only = True


class ListNodes(Tool):
    """Other machines, whose agents are addressed as NAME@NODE."""

    tool_name = "axiowl_list_nodes"
    read_only = True


class RegisterAgent(Tool):
    """Name a session that has no name yet (by default your own), or make a mailbox."""

    tool_name = "axiowl_register_agent"
    slow = True
    name: str
    provider: str = ""
    session: str = Field("", description="The harness's session id")


TOOLS = {tool.tool_name: tool for tool in Tool.__subclasses__()}
