"""Writing to a session's inbox socket.

A frame carries neither the session's token nor a permission class: either would take it past
the inbound policy that the session's user chose.
"""

import json
import re
from contextlib import closing

from axiowl.model import Json
from axiowl.providers.claude import keys
from axiowl.providers.claude.records import Record
from axiowl.providers.edge import Letter, NotNow
from axiowl.system import sockets

# A line of over a million characters vanishes without a notice.
MAX_LINE = 900_000

_WRITE_SECONDS = 15
_READ_SECONDS = 2
_UNFIT_FOR_AN_ATTRIBUTE = re.compile(r'["<>\x00-\x1f]')


def letter_line(session_id: str, letter: Letter, reply_socket: str) -> str:
    sender = f"uds:{reply_socket}"
    name = _UNFIT_FOR_AN_ATTRIBUTE.sub("", letter.sender_name)[:64].strip()
    content = (
        f'<cross-session-message from="{sender}" from-name="{name}">\n'
        f"{letter.text}\n</cross-session-message>"
    )
    return _line(
        {
            "type": "user",
            "msgV": 1,
            "msg_id": letter.message_id,
            "session_id": session_id,  # if the process has moved on, it discards the frame
            "from": sender,
            "priority": "next",
            "message": {"role": "user", "content": content},
        }
    )


def rename_line(session_id: str, name: str) -> str:
    return _line({"type": "control", "action": "rename", "name": name, "session_id": session_id})


def _line(frame: Json) -> str:
    return json.dumps(frame, ensure_ascii=False) + "\n"


def post(record: Record, line: str) -> None:
    """Write one line. Raises NotNow if the inbox could not be opened."""
    if keys.ARE_REQUIRED:
        if not (key := keys.read(record.root, record.pid, record.inbox)):
            raise NotNow("it has left no key to its inbox: restart the session")
        line = _line({"type": "auth", "token": key}) + line
    try:
        stream = sockets.connect(record.inbox, _WRITE_SECONDS)
    except OSError as error:
        raise NotNow(f"its inbox does not answer: {error.strerror or error}") from None
    with closing(stream):
        stream.sendall(line.encode())
        sockets.await_reading(stream, _READ_SECONDS)  # until then, the next line could overtake
