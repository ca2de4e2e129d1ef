"""What the page's buttons do: each calls the function that its command calls."""

from collections.abc import Callable
from typing import Annotated

from pydantic import BaseModel, Field

from axiowl.delivery import mailbox, receipts
from axiowl.errors import AxiOwlError, UsageError
from axiowl.model import OPERATOR, Json, Policy
from axiowl.registry import nodes
from axiowl.routing import send as routing
from axiowl.store import messages
from axiowl.store.database import transaction
from axiowl.store.models import Node
from axiowl.system import worker
from axiowl.team import controls, searching, stuck_mail
from axiowl.web.wording import counted

Dial = Callable[[Node], Node]  # verifies a node; it is passed in, as no front door imports another


class Letter(BaseModel, extra="forbid"):
    to: str
    body: str
    key: Annotated[str, Field(min_length=1)]  # one for each draft, however often it is posted
    reply_to: str = ""
    expect_reply: bool = False
    resume: bool = False


class Order(BaseModel, extra="forbid"):
    action: str
    message: str = ""
    agent: str = ""
    node: str = ""


def send(letter: Letter) -> Json:
    request = routing.Request(
        letter.to,
        letter.body,
        claimed=OPERATOR,
        reply_to=letter.reply_to or None,
        expect_reply=letter.expect_reply,
        key=letter.key,
        resume=letter.resume,
    )
    return receipts.receipt(routing.send(request))


def _mail_of(order: Order) -> Json:
    return {"message_id": order.message} if order.message else {"agent": order.agent or None}


def _release(order: Order) -> str:
    return f"Released {counted(len(stuck_mail.release(**_mail_of(order))), 'message')}."


def _abandon(order: Order) -> str:
    return f"Abandoned {counted(len(stuck_mail.abandon(**_mail_of(order))), 'message')}."


def _accept(order: Order) -> str:
    return f"{controls.set_policy(order.agent, Policy.ACCEPT).label} now accepts mail."


def _enable(order: Order) -> str:
    return f"{controls.set_enabled(order.agent, enabled=True).label} is enabled."


def _rebind(order: Order) -> str:
    agent = controls.rebind(order.agent, with_mail=order.action == "rebind_with_mail")
    return f"{agent.label} is bound to {agent.session_id}."


def _start_worker(_: Order) -> str:
    try:
        worker.ensure_running()
    except OSError as error:
        raise AxiOwlError(
            f"the worker did not start ({error})", "`axiowl worker run` shows why."
        ) from None
    return "The worker is starting."


def _discover(_: Order) -> str:
    found = searching.discover("all")
    trouble = f" Not everything could be read: {found['failure_reason']}" * (not found["ok"])
    return f"Found {counted(found['new_rows'], 'new session')}.{trouble}"


def _mark_read(order: Order) -> str:
    with transaction():
        message = messages.find(order.message)
        if message.recipient_id != OPERATOR:
            raise UsageError("that message is not yours", "Only its recipient can read it.")
        mailbox.mark_read(message)
    return ""


_ACTIONS: dict[str, Callable[[Order], str]] = {
    "release": _release,
    "abandon": _abandon,
    "accept": _accept,
    "enable": _enable,
    "rebind": _rebind,
    "rebind_with_mail": _rebind,
    "start": _start_worker,
    "discover": _discover,
    "mark_read": _mark_read,
}
OFFERED = (*_ACTIONS, "verify")


def carry_out(order: Order, dial: Dial) -> str:
    """Returns what to tell the operator."""
    if order.action not in OFFERED:
        raise UsageError(f"unknown action {order.action[:40]!r}", f"Known: {', '.join(OFFERED)}.")
    if order.action == "verify":
        return f"{dial(nodes.find(order.node)).node_id} answers."
    return _ACTIONS[order.action](order)
