"""Putting agents and mail in the sandbox's store from the test's own process, which is quick."""

from axiowl.delivery import mailbox
from axiowl.registry import lookup
from axiowl.routing.send import Request, accept
from axiowl.store import messages
from axiowl.team import controls
from tests.core.folder_harness import FolderSession


def add_mailboxes(*names):
    for name in names:
        controls.add_agent(name, "mailbox", None)


def add_session(sandbox, name, **state):
    """An open session of the stand-in harness."""
    session = FolderSession(sandbox.home, **state)
    naming = ("--name", name, "--provider", "folder", "--session", session.id)
    sandbox.json("registry", "add-agent", *naming)
    return session


def post(sender, to, body, **more):
    """Send to a mailbox, and put the message in it unless it is held. Returns its id."""
    message = accept(Request(to, body, claimed=sender, **more))
    mailbox.deliver(lookup.find(to))
    return message.message_id


def stored(message_id):
    return messages.find(message_id)
