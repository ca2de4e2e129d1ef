"""`registry export` and `registry import`."""

import csv
import json
import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from axiowl.errors import AxiOwlError
from axiowl.providers.edge import Home, Session
from axiowl.registry import agents, editing, lookup, merging, nodes
from axiowl.store import database
from axiowl.store.database import transaction
from axiowl.team import controls, exchange, exchange_table, roster

HEADER = "display_name\tprovider\tprovider_session_id\tpolicy\tmax_hops\taliases\n"
TWO = HEADER + "api\tcodex_cli\ts1\thold\t5\tbackend\nwéb\tmailbox\t\t\t\t\n"


@pytest.fixture(autouse=True)
def _own_connection():
    yield
    database.close()


@pytest.fixture
def team(sandbox):
    home = Home(sandbox.home / ".codex", {})
    with transaction():
        nodes.save("lab", host="lab.example", port=2222, command="=x", aliases=json.dumps(["a,b"]))
        nodes.save("laptop", display_name="My laptop", enabled=False)
        editing.enrol("far", "remote", "ag_0123456789ab", "lab")
        for session_id, title in (("s1", "first"), ("s1", "=1+1"), ("s2", "=1+1"), ("s3", None)):
            merging.merge(home, Session("codex_cli", session_id, title, workspace="/a\tb "))
        api = editing.enrol("api", "codex_cli", "s1")
        editing.give_alias(api, '-back; "end"')
        editing.give_alias(editing.enrol("+人", "mailbox", None), "'=box")
        controls.apply(api, policy="hold", when_closed="resume", max_hops=7, external="none")
        controls.apply(agents.of_session("codex", "s3"), enabled=False, sendable=False)


def registry():
    rows = roster.list_agents(everything=True, refresh=False).rows()
    kept = {row["agent_id"]: row | {"condition": 0, "aliases": set(row["aliases"])} for row in rows}
    return kept, list(map(nodes.view, nodes.every()))


def take(sandbox, text, name="agents.tsv"):
    (sandbox.workspace / name).write_bytes(text.encode() if isinstance(text, str) else text)
    return exchange.import_files(sandbox.workspace / name)


@pytest.mark.parametrize("root", ["state", "empty"])
def test_an_export_imports_back_unchanged(sandbox, team, root):
    before, first, second = registry(), sandbox.root / "first", sandbox.root / "second"
    assert sandbox.json("registry", "export", first) == {
        "agents": 6,
        "nodes": 2,
        "folder": str(first),
    }
    sandbox.env["AXIOWL_HOME"] = os.environ["AXIOWL_HOME"] = str(sandbox.root / root)
    assert sandbox.json("registry", "import", first) == {
        "agents": 6,
        "nodes": 2,
        "ignored_columns": [],
    }

    assert registry() == before
    exchange.export_files(second)
    for name in ("agents.tsv", "nodes.tsv"):
        assert (second / name).read_bytes() == (first / name).read_bytes()


@settings(max_examples=150)
@given(st.text("a=+-@'\" \t\r\n,;|é\u2028", max_size=5))
def test_no_cell_is_a_formula_and_each_reads_back(sandbox, text):
    file, listed = sandbox.tmp / "table.tsv", [text, "b"] if text == text.strip() != "" else []
    file.write_bytes(exchange_table.spell(["id", "text", "list"], [["x", text, listed]]))
    with file.open(encoding="utf-8", newline="") as lines:
        _, cells = csv.reader(lines, delimiter="\t")
    assert not any(cell.startswith(("=", "+", "-", "@", "\t", "\r", " ")) for cell in cells)
    (row,) = exchange_table.read(file, ["id"], {}).rows(["id", "text", "list"], [])
    assert (row.cells["text"], row.names("list")) == (text, listed)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + TWO.replace("\n", "\r\n"),
        TWO.replace("\n", "\r"),
        TWO.replace("\t", ","),
        TWO.replace("\t", " , "),
        "sep=;\n" + TWO.replace("\t", ";"),
        "Our agents\n\n" + TWO.replace("\n", "\n\n\t\t\n"),
        TWO.replace("\t\t\t\t\n", ""),
        TWO.replace("\n", "\t\t\n"),
        TWO.replace("wéb", HEADER + "wéb"),
        TWO.replace(HEADER, "Name\tPROVIDER\tSession ID\tPolicy\tMax-Hops\tAlias\tNotes\n"),
        TWO.replace("codex_cli", "Codex-CLI").replace("hold\t5", "HOLD\t5.0"),
        "\n".join('"' + line.replace("\t", '","') + '"' for line in TWO.splitlines()),
    ],
)
def test_a_file_is_read_as_people_save_it(sandbox, text):
    assert take(sandbox, text, "Team.CSV")["agents"] == 2
    api = lookup.find("backend")
    assert (api.display_name, api.session_id, api.policy, api.max_hops) == ("api", "s1", "hold", 5)
    assert api.named and lookup.find("wéb").is_mailbox


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (TWO + "x\temacs\ts2\n", 4, "unknown provider"),
        (TWO + "\nx\tcodex\n", 5, "session id"),
        (TWO + "\tmailbox\n", 4, "display_name is empty"),
        (TWO + "API\tmailbox\n", 4, "belongs to another"),
        (TWO + "x\tcodex\ts1\n", 4, "line 2"),
        (TWO + "x\tmailbox\t\tmaybe\n", 4, "policy is 'maybe'"),
        (TWO + "x\tmailbox\t\t\t1.000\n", 4, "max_hops"),
        (TWO + "x\tmailbox\t\t\t\t\tstray\n", 4, "no heading"),
        (TWO + '"x\tmailbox\n', 4, "unexpected end"),
        (TWO + "operator\tmailbox\t\trefuse\n", 4, "always takes mail"),
        (TWO.replace("policy", "polcy"), 1, "unknown column"),
        (TWO.replace("policy", "name"), 1, "two columns"),
        (TWO.removeprefix(HEADER), 1, "no header"),
        (TWO.encode("cp1252"), 3, "UTF-8"),
        ("name,provider,node\nx,remote,nowhere\n", 2, "no node"),
        ("agent_id,name,provider,session\noperator,x,codex,s1\n", 2, "another session"),
        ("agent_id,name,provider\n7,x,mailbox\n", 2, "not an agent_id"),
    ],
)
def test_a_bad_row_names_its_file_line_and_cause_and_nothing_is_taken(sandbox, text, line, cause):
    before = registry()
    (sandbox.workspace / "NODES.tsv").write_text("node_id\thost\nlab\tlab.example\n")
    (sandbox.workspace / "agents.tsv").write_bytes(text.encode() if isinstance(text, str) else text)
    with pytest.raises(AxiOwlError, match=rf"agents\.tsv, line {line}: .*{cause}"):
        exchange.import_files(sandbox.workspace)
    assert registry() == before


def test_a_column_of_the_users_own_is_reported_as_ignored(sandbox):
    assert take(sandbox, "name,provider,Remarks\nx,mailbox,mine\n")["ignored_columns"] == [
        "remarks"
    ]


def test_a_node_is_checked_as_node_add_checks_it(sandbox):
    with pytest.raises(AxiOwlError, match=r"line 2: .* cannot be a host"):
        take(sandbox, "node_id;host\nlab;-oProxyCommand=x\n", "machines.csv")


def test_names_can_swap_and_columns_left_out_stay(sandbox, team):
    take(sandbox, "name,provider,session\napi,codex,s2\nweb,codex,s1\n")
    take(sandbox, "node_id,port\nlaptop,22\n", "nodes.tsv")
    assert (lookup.find("api").session_id, lookup.find("web").policy) == ("s2", "hold")
    assert (nodes.get("laptop").display_name, nodes.get("laptop").port) == ("My laptop", 22)


def test_a_name_typed_over_a_title_becomes_a_given_name(sandbox, team):
    exchange.export_files(sandbox.workspace)
    text = (sandbox.workspace / "agents.tsv").read_text("utf-8")
    take(sandbox, text.replace("\tcodex-s3\t", "\tdocs\t"))
    assert lookup.find("docs").named and not agents.of_session("codex", "s2").named


def test_mail_that_an_imported_policy_frees_is_delivered(sandbox):
    take(sandbox, "name,provider,policy\nbox,mailbox,hold\n")
    receipt = sandbox.json("send", "--to", "box", "--from", "operator", "--body", "hi")
    assert receipt["waiting"] == "policy_hold"
    take(sandbox, "name,provider,policy\nbox,mailbox,accept\n")
    assert sandbox.json("wait", receipt["message_id"])["outcome"] == "reached"


def test_a_folder_without_the_files_is_an_error(sandbox):
    assert "agents.tsv" in sandbox.json("registry", "import", status=1)["error"]
