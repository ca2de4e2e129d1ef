"""What `create`, `rename` and `launch` do around any harness."""

from tests.core.folder_harness import FolderSession


def create(desk, name, *options, **how):
    return desk.json("create", "--provider", "folder", "--name", name, *options, **how)


def test_a_created_agent_works_here_and_is_resumed_for_its_mail(desk):
    made = create(desk, "helper", "--body", "begin")
    desk.work()
    assert (made["workspace_path"], made["when_closed"]) == (str(desk.sandbox.workspace), "resume")
    assert desk.status(made["message"]["message_id"])["method"] == "resume"
    assert [row["event"] for row in desk.log("create-lifecycle.jsonl")] == [
        "create_started",
        "create_succeeded",
    ]


def test_a_create_that_must_fail_makes_no_session(desk):
    create(desk, "helper")
    assert "belongs to another" in create(desk, "HELPER", status=1)["error"]
    assert "not a folder" in create(desk, "b", "--cwd", "missing", status=2)["error"]
    assert "body is empty" in create(desk, "c", "--body", "", status=1)["error"]
    assert (
        "not supported"
        in desk.json("create", "--provider", "cursor", "--name", "d", status=1)["error"]
    )
    assert desk.json("discover", "folder")["total_rows"] == 1


def test_agents_can_create_only_so_many(desk):
    desk.configure("max_created_agents = 2")
    boss = desk.session("boss")
    create(desk, "one", env=boss.shell), create(desk, "two", env=boss.shell)
    assert "max_created_agents" in create(desk, "three", env=boss.shell, status=1)["error"]
    assert create(desk, "the owner's")["named"]


def test_rename_reaches_the_harness_or_says_that_it_did_not(desk):
    api = desk.session(title="work")
    assert desk.json("rename", "work", "api")["renamed_in_harness"]
    api.set(mode="no_route")
    assert "Only AxiOwl's name changed" in desk.json("rename", "api", "backend")["note"]
    assert (api.state["title"], desk.agent(api.id)["display_name"]) == ("api", "backend")


def test_launch_opens_the_same_conversation_each_time_but_never_twice_at_once(box):
    opened = box.axiowl(
        "launch", "folder", "-n", "api", "--", "--model", "x", check=True
    ).stdout.split()
    assert opened[1:] == ["--model", "x"]
    assert box.axiowl("launch", "folder", "-n", "API", check=True).stdout.split() == opened[:1]
    assert "not codex" in box.axiowl("launch", "codex", "-n", "api").stderr
    FolderSession(box.home, "web")
    box.json("discover", "folder")
    assert "would fork" in box.axiowl("launch", "folder", "-n", "web").stderr
