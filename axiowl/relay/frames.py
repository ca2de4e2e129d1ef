"""What two nodes say to each other: one JSON object a line."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from axiowl.model import Condition, Proof, State, Waiting

PROTOCOL = 1
LONGEST_NAME, LONGEST_PROSE, MOST_CARDS = 1000, 8000, 5000

MessageId = Annotated[str, Field(pattern=r"^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$")]
Word = Annotated[str, Field(pattern=r"^[\w.+-]{1,80}$")]
Name = Annotated[str, Field(min_length=1, max_length=LONGEST_NAME)]
Prose = Annotated[str, Field(max_length=LONGEST_PROSE)]
Count = Annotated[int, Field(ge=0, lt=2**62)]


class Part(BaseModel):
    # Unknown fields are ignored, so a later release can add some within this protocol.
    model_config = ConfigDict(strict=True, frozen=True)


class Card(Part):
    """One of the speaker's own agents."""

    agent_id: Word
    name: Name
    named: bool
    provider: Word
    condition: Condition
    workspace: Prose | None


class Hello(Part):
    type: Literal["hello"] = "hello"
    protocol: int
    version: Word
    instance: Word
    name: Name
    max_frame_bytes: Count


class Mail(Part):
    type: Literal["mail"] = "mail"
    message_id: MessageId
    to: Name
    sender: Card
    standing: Literal["vouched", "operator", "claimed"]
    body: str
    reply_to: MessageId | None
    answers: bool = False  # its sender is the one to whom `reply_to` was delivered
    expect_reply: bool
    resume: bool
    ttl: Annotated[float, Field(gt=0, lt=1e10)]  # seconds left, because clocks disagree
    hop: Count


class Stored(Part):
    """The answer to `mail`, given only once the verdict is on disk."""

    type: Literal["stored"] = "stored"
    message_id: MessageId
    recipient: Card | None
    refused: Prose | None


class Step(Part):
    """A stage, or with `notice` something that the sender must be told."""

    number: Count
    name: Word
    ok: bool
    detail: Prose
    notice: bool


class Progress(Part):
    message_id: MessageId
    state: State
    proof: Proof
    waiting: Waiting | None
    reason: Prose | None
    unanswered: Prose | None
    method: Prose | None
    settled: bool
    steps: Annotated[list[Step], Field(min_length=1)]


class News(Part):
    """What has become of the listener's own mail."""

    type: Literal["news"] = "news"
    through: Count
    messages: list[Progress]


class Heard(Part):
    type: Literal["heard"] = "heard"
    through: Count


class Ask(Part):
    type: Literal["ask"] = "ask"
    number: Count
    name: Name | None  # None asks for the list


class Answer(Part):
    type: Literal["answer"] = "answer"
    number: Count
    agents: Annotated[list[Card], Field(max_length=MOST_CARDS)]
    by_name: bool = False
    error: Prose | None = None


class Ping(Part):
    type: Literal["ping"] = "ping"


class Goodbye(Part):
    """Why the speaker ends the link."""

    type: Literal["error"] = "error"
    cause: Prose


Frame = Hello | Mail | Stored | News | Heard | Ask | Answer | Ping | Goodbye
FRAME: TypeAdapter[Frame] = TypeAdapter(Annotated[Frame, Field(discriminator="type")])


def prose(text: str | None) -> str | None:
    return text and text[:LONGEST_PROSE]
