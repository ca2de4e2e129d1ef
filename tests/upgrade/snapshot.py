"""`python -m tests.upgrade.snapshot` stores a small database of today's schema, as SQL text.

Run it after adding a step to the schema. The file of a released schema never changes.
"""

import json
from pathlib import Path

import pytest

from axiowl.store import database, migrations
from tests.core.desk import Desk
from tests.rig import Sandbox, network

FOLDER = Path(__file__).parent / "schemas"
ROOT = "/SANDBOX"  # stands for the sandbox of whoever opens it

REVIEWER, BUILDER = "11111111-1111-4111-8111-111111111111", "22222222-2222-4222-8222-222222222222"
WAITING = ["waits first", "waits second, with 'quotes';\nand a line: Grüße"]


def file_of(version):
    return FOLDER / f"{version}.sql"


def _tell_the_story(desk):
    reviewer = desk.session("Reviewer", session_id=REVIEWER)
    desk.session("Builder", session_id=BUILDER, condition="closed")
    desk.json("registry", "alias", "Reviewer", "rev")
    desk.json("policy", "Builder", "--max-hops", "7")
    desk.mailbox("ci")
    desk.json("node", "add", "--id", "lab", "--host", "lab.invalid", "--ssh-user", "me")
    asked = desk.send("Reviewer", "delivered", "--key", "once")
    for body in WAITING:
        desk.send("Builder", body)
    desk.work()
    desk.send("operator", "unread", "--reply-to", asked, by=reviewer)
    desk.work()
    desk.send("ci", "has a task in the queue")


def main():
    network.go_offline()
    with Sandbox() as box, box.as_environment(), pytest.MonkeyPatch.context() as patches:
        patches.setenv("PATH", str(box.bin))
        desk = Desk(box, patches)
        _tell_the_story(desk)
        database.execute("UPDATE harness_home SET env = ?", [json.dumps({"HOME": str(box.home)})])
        statements = "\n".join(database.connection().iterdump()).replace(str(box.root), ROOT)
        desk.close()
    version = migrations.latest_version()
    FOLDER.mkdir(exist_ok=True)
    file_of(version).write_text(
        "-- Written by `python -m tests.upgrade.snapshot`.\n"
        f"PRAGMA journal_mode = WAL;\nPRAGMA user_version = {version};\n{statements}\n",
        encoding="utf-8",
    )
    print(file_of(version))


if __name__ == "__main__":
    main()
