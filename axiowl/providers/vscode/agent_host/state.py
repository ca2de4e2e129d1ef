"""The parts of a session's and a chat's state that AxiOwl relies on. It loads pydantic."""

from datetime import datetime
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.alias_generators import to_camel

from axiowl.model import Json
from axiowl.providers.vscode.agent_host.link import HostError, Link


class _Shape(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel)


class Message(_Shape):
    text: str
    origin: Json = {}
    model: Json | None = None
    agent: Json | None = None


class Turn(_Shape):
    message: Message
    response_parts: list[Json] = []
    state: str | None = None  # None while it runs
    started_at: datetime | None = None


class Pending(_Shape):
    id: str


class Chat(_Shape):
    turns: list[Turn]
    turns_next_cursor: str | None = None  # set when older turns were left out
    active_turn: Turn | None = None
    queued_messages: list[Pending] = []
    draft: Message | None = None

    @property
    def history(self) -> list[Turn]:
        return [*self.turns, self.active_turn] if self.active_turn else self.turns


class _Named(_Shape):
    resource: str


class _Config(_Shape):
    values: Json = {}


class SessionState(_Shape):
    lifecycle: str = "ready"
    default_chat: str | None = None
    chats: list[_Named] = []
    config: _Config = _Config()

    @property
    def chat(self) -> str | None:
        return self.default_chat or next((chat.resource for chat in self.chats), None)


Shape = TypeVar("Shape", bound=_Shape)


def of_session(link: Link, resource: str) -> SessionState:
    return _checked(SessionState, link.state_of(resource))


def of_chat(link: Link, resource: str, last_turns: int | None) -> Chat:
    view = {"view": {"turns": last_turns}} if last_turns else {}
    return _checked(Chat, link.state_of(resource, **view))


def _checked(shape: type[Shape], state: Any) -> Shape:
    try:
        return shape.model_validate(state)
    except ValidationError as error:  # its own words would quote the conversation
        where = ".".join(map(str, error.errors()[0]["loc"])) or "the state"
        raise HostError(
            f"the agent host gave {where} in a form that AxiOwl does not know"
        ) from None
