"""What Claude Code writes to a reply socket: notices about our messages, and its own replies."""

import re
from typing import Annotated, Literal

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from axiowl.providers.edge import Report, Seen

_WRAPPED = re.compile(r"<cross-session-message\b[^>]*>\n(.*)\n</cross-session-message>", re.DOTALL)
_ESCAPED_TAG = re.compile(r"<\\(/?cross-session-message)", re.IGNORECASE)
_Word = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,100}$")]  # with \w it compiles to 10 MB

_POLICY = "its crossSessionInbound setting"
_HELD = (
    f"Claude Code holds it for its user's approval, because of {_POLICY} or because the session "
    "bypasses permissions; answer in that session"
)


class Notice(BaseModel):
    type: Literal["control"]
    action: Literal["peer_message_status"]
    status: _Word
    status_detail: str | None = None
    drop_reason: str | None = None
    orig_msg_id: _Word
    dropped_msg_ids: list[_Word] = []

    def message_ids(self) -> list[str]:
        return list(dict.fromkeys([*self.dropped_msg_ids, self.orig_msg_id]))

    def report(self) -> Report | None:
        """None for a status that we do not know, which proves nothing either way."""
        match self.status, self.status_detail:
            case "held", _:
                return Report(Seen.HELD, _HELD)
            case "delivered", _:
                return Report(Seen.ACCEPTED, "Claude Code released it to the session")
            case "denied", _:
                return Report(Seen.REFUSED, "the session's user declined it")
            case ("refused", _) | ("expired", "refused"):
                return Report(Seen.REFUSED, f"Claude Code refused it, because of {_POLICY}")
            case "expired", _:
                return Report(Seen.REFUSED, "Claude Code held it, and nobody approved it in time")
            case "dropped", _:
                why = self.drop_reason or "the session ended first"
                return Report(Seen.REFUSED, f"Claude Code dropped it: {why[:100]}")
        return None


class _Message(BaseModel):
    content: str


class Reply(BaseModel):
    """What the model sent with its own SendMessage tool. Its claim of a sender is not read."""

    type: Literal["user"]
    message: _Message

    def text(self) -> str:
        wrapped = _WRAPPED.fullmatch(self.message.content)
        return _ESCAPED_TAG.sub(r"<\1", wrapped[1]) if wrapped else self.message.content


_FRAME: TypeAdapter[Notice | Reply] = TypeAdapter(Notice | Reply)


def parse(line: bytes) -> Notice | Reply | None:
    try:
        return _FRAME.validate_json(line)
    except ValidationError:
        return None
