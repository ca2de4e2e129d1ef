"""The app-server's answers that a receipt rests on."""

from typing import TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.alias_generators import to_camel


class _Reply(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, strict=True)


class _Submission(_Reply):
    client_user_message_id: str


class Added(_Reply):
    queued_submission: _Submission


class Deleted(_Reply):
    deleted: bool


class Queue(_Reply):
    data: list[_Submission]


class _Thread(_Reply):
    id: str


class Started(_Reply):
    thread: _Thread


class _Skill(_Reply):
    name: str


class _SkillsOfDirectory(_Reply):
    skills: list[_Skill]


class Skills(_Reply):
    data: list[_SkillsOfDirectory]


R = TypeVar("R", bound=_Reply)


def read(kind: type[R], answer: object) -> R | None:
    """None if the answer has another form, as a later Codex's may."""
    try:
        return kind.model_validate(answer)
    except ValidationError:
        return None
