"""Asking the extension about a text that waits in Copilot's queue, which is only in memory."""

from pydantic import BaseModel

from axiowl.errors import AxiOwlError
from axiowl.model import Json
from axiowl.providers.plumbing.bridge import client


class _Answer(BaseModel, strict=True):
    yes: bool


def _ask(op: str, mark: Json) -> bool:
    """Only the bridge that sent it knows its fate. No answer counts as no."""
    if "queued_as" not in mark:
        return False
    try:
        return client.call(mark["bridge"], op, _Answer, 2.0, prompt=mark["queued_as"]).yes
    except AxiOwlError:
        return False


def was_discarded(mark: Json) -> bool:
    return _ask("discarded", mark)


def withdraw(mark: Json) -> bool:
    return _ask("withdraw", mark)
