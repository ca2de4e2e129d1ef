"""Comparing what senders were told with what recipients hold. It shares no code with AxiOwl."""

import re
from collections import Counter, defaultdict
from typing import Any, NamedTuple

_TOKEN = re.compile(r"^soak (\S+) (\d+) END$", re.MULTILINE)
_DELIVERED = ("accepted_by_provider", "degraded")


class Send(NamedTuple):
    sender: str
    number: int
    to: str
    outcome: str  # "receipt", "error", or "killed" when the sender died before it heard
    message_id: str | None = None

    @property
    def body(self) -> str:
        return f"soak {self.sender} {self.number} END"


def faults(
    sends: list[Send], history: list[dict[str, Any]], held: dict[str, list[str]]
) -> list[str]:
    """`history` is `list messages`; `held` is the texts that each recipient got, in order."""
    found = []
    arrivals: dict[tuple[str, int], list[str]] = defaultdict(list)
    for recipient, texts in held.items():
        latest: dict[str, int] = {}
        for text in texts:
            for sender, number in _TOKEN.findall(text) or [("unreadable", "0")]:
                arrivals[sender, int(number)].append(recipient)
                if int(number) < latest.get(sender, -1):
                    found.append(f"out of order: {sender} {number} at {recipient}")
                latest[sender] = max(int(number), latest.get(sender, -1))
    rows = {row["body"]: row for row in history}
    stored = Counter(row["body"] for row in history)
    told = defaultdict(str)
    for row in history:
        if row["notice"]:
            told[row["to"]] += row["body"]
    for send in sends:
        places = arrivals.pop((send.sender, send.number), [])
        if fault := _fault(send, rows.get(send.body), stored[send.body], places, told[send.sender]):
            found.append(f"{fault}: {send}")
    return found + [f"never sent: {token}" for token in arrivals]


def _fault(
    send: Send, row: dict[str, Any] | None, copies: int, places: list[str], notices: str
) -> str | None:
    if len(places) > 1 or copies > 1:
        return "doubled"
    if places and places != [send.to]:
        return "misdelivered"
    if send.outcome == "error":
        return "delivered after an error" if places or (row and row["state"] != "failed") else None
    if row is None:
        return "lost" if places or send.outcome == "receipt" else None
    if send.message_id not in (None, row["message_id"]):
        return "stored under another id"
    if places:
        return "called undelivered" if row["state"] in ("failed", "accepted_by_axiowl") else None
    if row["state"] in _DELIVERED or row["proof"] != "none":
        return "lost, and called delivered"
    if row["state"] == "accepted_by_axiowl":
        return "stuck"
    # A notice names twenty messages and counts the rest.
    reported = row["message_id"] in notices or " more: see " in notices
    return None if reported or send.outcome == "killed" else "lost in silence"
