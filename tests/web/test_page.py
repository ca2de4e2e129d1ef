"""The page in a real Chromium, with the real worker. Sessions are those of a stand-in harness."""

import re

import pytest
from playwright.sync_api import expect

from axiowl.team import controls, history
from tests.core.folder_harness import FolderSession
from tests.rig import eventually
from tests.rig.waiting import PATIENCE
from tests.web.service import Service
from tests.web.staging import add_mailboxes, add_session, post, stored

pytestmark = [pytest.mark.harness, pytest.mark.xdist_group("page")]
expect.set_options(timeout=PATIENCE * 1000)

MARKUP = '\n<script>window.ran = 1</script><img src=x onerror="window.ran = 1">\r\n</div><b>&amp;'


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def message_ids():
    return [message.message_id for message in history.find(history.Filters())]


def test_a_message_sent_from_the_page_shows_each_stage_as_it_arrives(page, sandbox):
    expect(page.locator("#list")).to_contain_text("No messages yet")
    expect(page.locator("#team")).to_contain_text("Run axiowl install")
    api = add_session(sandbox, "api", mode="queue")
    page.get_by_label("Write to api").click()
    expect(page.locator("#to")).to_have_value("api")
    page.evaluate("window.sameDocument = true")
    page.fill("#new-body", "Run the tests")
    last_proven = page.locator("#timeline [aria-current]")

    with api.paused_at("before_write"):
        button(page, "Send").dblclick()
        expect(last_proven).to_contain_text("Write started")
        expect(page.locator("#given summary")).to_contain_text("is to be given")
    expect(last_proven).to_contain_text("Accepted by provider")
    page.click("#given summary")
    (sent,) = api.ids()
    api.show(sent, "IN_TRANSCRIPT")
    expect(last_proven).to_contain_text("Seen in transcript")
    api.show(sent, "TURN_ENDED")
    expect(last_proven).to_contain_text("Turn ended")

    expect(page.locator("#given .text")).to_be_visible()
    assert [page.locator("#given .text").text_content()] == api.texts()
    shown = page.locator("#timeline li").evaluate_all(
        "rows => rows.map(row => [row.dataset.stage, row.querySelector('time').dateTime])"
    )
    assert shown == [[s["stage"], s["at"]] for s in sandbox.json("status", sent)["stages"]]
    assert message_ids() == [sent]
    expect(page.locator(".flow title")).to_have_text(["operator to api: 1 message"])
    api.set(condition="blocked")
    expect(page.locator(".agent .condition")).to_have_text(["blocked"])
    assert page.evaluate("window.sameDocument")


def test_held_mail_is_released_abandoned_and_accepted(page):
    add_mailboxes("deploy", "ci")
    controls.set_policy("deploy", "hold")
    needs = page.locator("#needs li", has_text="Held by policy")

    first = post("ci", "deploy", "first")
    expect(page.locator(".agent", has_text="deploy")).to_contain_text("1 waiting")
    button(needs, "Release").click()
    eventually(lambda: stored(first).state == "accepted_by_provider", "the release")
    expect(needs).to_have_count(0)

    second = post("ci", "deploy", "second")
    button(needs, "Abandon").click()
    button(page.locator("dialog"), "Cancel").click()
    needs.get_by_text("Read it").click()
    expect(page.locator("#body")).to_have_text("second")
    assert stored(second).hold == "policy_hold"
    button(page.locator(".opened"), "Abandon").click()
    button(page.locator("dialog"), "Abandon").click()
    expect(page.locator(".opened .mark")).to_have_text("Failed")

    rest = [post("ci", "deploy", body) for body in ("third", "fourth")]
    expect(button(needs, "Release all")).to_be_visible()
    button(needs, "Accept").click()
    button(page.locator("dialog"), "Accept").click()
    eventually(lambda: {stored(m).state for m in rest} == {"accepted_by_provider"}, "the rest")


def test_a_cut_off_write_a_binding_conflict_and_a_failed_node_each_have_their_action(
    page, sandbox, service
):
    api = add_session(sandbox, "api", mode="break", seat="window")
    service.request("/send", {"to": "api", "body": "cut off", "key": "1"})
    button(page.locator("#needs li", has_text="Uncertain handoff"), "Abandon").click()
    button(page.locator("dialog"), "Abandon").click()
    expect(page.locator("#needs")).to_have_count(0)

    api.set(condition="closed")
    other = FolderSession(sandbox.home, "other", seat="window")
    service.request("/send", {"to": "api", "body": "for the old one", "key": "2"})
    conflict = page.locator("#needs li", has_text="Binding conflict")
    expect(conflict).to_contain_text(other.id)
    button(conflict, "Rebind with mail").click()
    button(page.locator("dialog"), "Rebind with mail").click()
    assert "for the old one" in eventually(other.texts, "the moved mail")[0]

    # The sandbox has no ssh, so nothing is dialled.
    sandbox.json("node", "add", "--id", "lab", "--host", "127.0.0.1")
    expect(page.locator("#machine-lab header")).to_contain_text("unreachable")
    button(page.locator("#needs li", has_text="Node unreachable"), "Verify").click()
    expect(page.locator("#said.bad")).to_contain_text(re.compile("ssh", re.IGNORECASE))


def test_markup_in_a_body_a_name_or_a_search_stays_text(page, service):
    name = '<img src=x onerror="window.ran=1">'
    add_mailboxes(name)
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    post(name, "operator", MARKUP)
    page.fill("#search", "<script>")
    page.wait_for_url(re.compile("search="))
    page.click(".entry")

    assert page.locator("#body").text_content() == MARKUP
    assert MARKUP in page.locator("#given .text").text_content()
    expect(page.locator(".agent .name")).to_have_text(name)
    expect(page.locator(".opened .ends bdi").first).to_have_text(name)
    assert page.locator("#panes :is(script, img), #body *").count() == 0
    assert page.evaluate("window.ran") is None
    assert [url for url in requested if not url.startswith(service.url)] == []


def test_updates_leave_the_draft_focus_and_scroll_alone(page):
    add_mailboxes("api", "docs")
    ids = [post("api", "docs", f"note {n}") for n in range(20)]
    expect(page.locator(".entry")).to_have_count(20)
    watched = page.locator(f"#entry-{ids[8]} a")
    watched.click()
    box = page.locator("#detail textarea[data-key=r]")
    box.fill("half a thought")
    box.evaluate("box => box.setSelectionRange(5, 6)")
    page.select_option("#detail select", label="To docs")
    box.focus()
    assert page.locator(".listing").evaluate("list => list.scrollTop") > 0
    top = watched.bounding_box()["y"]

    post("api", "docs", "a new conversation")
    post("docs", "api", "an old one moves up", reply_to=ids[0])
    expect(page.locator(".entry").first).to_contain_text("an old one moves up")
    assert watched.bounding_box()["y"] == pytest.approx(top, abs=2)
    post("docs", "api", "and this one grows", reply_to=ids[8])
    expect(page.locator(".thread")).to_contain_text("and this one grows")
    page.keyboard.type("the")
    expect(box).to_have_value("half the thought")

    watched.focus()
    post("api", "docs", "overtaken")
    post("api", "docs", "its row moves again", reply_to=ids[8])
    expect(watched).to_contain_text("its row moves again")
    expect(watched).to_be_focused()

    page.reload()
    expect(box).to_have_value("half the thought")
    expect(page.locator("#detail select option:checked")).to_have_text("To docs")


def test_by_keyboard_alone_mail_is_read_only_when_opened_and_then_answered(page):
    add_mailboxes("api", "docs")
    question, other = (post("api", "operator", body) for body in ("Ship it?", "Something else"))
    not_mine = post("api", "docs", "For docs")
    expect(page).to_have_title("(2) AxiOwl")
    page.keyboard.press("/")
    page.keyboard.type("for DOCS")
    expect(page.locator(".entry .gist")).to_have_text(["For docs"])
    for key in ("Escape", "j", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#body")).to_have_text("For docs")
    page.keyboard.press("i")
    expect(page.locator(".entry .gist")).to_have_text(["Something else", "Ship it?"])
    assert all(stored(m).unread for m in (question, other, not_mine))

    for key in ("j", "j", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".opened .mark")).to_have_text("Read")
    expect(page).to_have_title("(1) AxiOwl")
    page.keyboard.press("r")
    page.keyboard.type("Yes, in June")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#body")).to_have_text("Yes, in June")
    assert stored(question).proof == "reply"
    assert all(stored(m).unread for m in (other, not_mine))
    page.go_back()
    expect(page.locator("#body")).to_have_text("Ship it?")


def test_a_rejected_draft_is_kept_and_one_whose_answer_was_lost_goes_once(page):
    add_mailboxes("deploy")
    page.fill("#to", "deplyo")
    page.fill("#new-body", "Roll back")
    button(page, "Send").click()
    expect(page.locator("#new-problem")).to_contain_text("Did you mean deploy?")
    (rejected,) = message_ids()

    def lose_the_answer(route):
        route.fetch()
        route.abort()

    page.fill("#to", "deploy")
    page.route("**/send", lose_the_answer, times=1)
    button(page, "Send").click()
    expect(page.locator("#new-problem")).to_contain_text("did not answer")
    _, sent = message_ids()
    page.reload()
    button(page, "Send").click()
    expect(page.locator("#verdict")).to_contain_text(sent)
    assert message_ids() == [rejected, sent]


def test_the_page_is_locked_without_this_runs_key_and_says_when_it_is_cut_off(
    tab, service, sandbox
):
    def unlock(key):
        tab.fill("#key", key)
        tab.keyboard.press("Enter")

    tab.goto(service.url)
    unlock("a guess")
    expect(tab.locator("#said")).to_have_text("That is not the key.")
    unlock(service.key)
    tab.fill("#new-body", "not lost")
    assert tab.context.cookies() == []

    service.stop()
    expect(tab.locator("#trouble")).to_contain_text("Not connected")
    again = Service(sandbox, service.port)
    expect(tab.locator("#locked")).to_be_visible()
    second = tab.context.new_page()
    second.goto(again.sign_in, wait_until="commit")
    second.wait_for_selector("#app")
    assert second.url == again.url
    expect(tab.locator("#new-body")).to_have_value("not lost")


def test_a_phone_shows_one_pane_at_a_time_in_either_theme(page):
    add_mailboxes(name := "a-very-long-name-" * 10)
    post(name, "operator", "x" * 3000)
    page.set_viewport_size({"width": 360, "height": 740})
    panes = page.locator("#panes > :visible")
    for target, pane in ((".entry", "detail"), ("text=Team", "team"), ("#switch a", "list")):
        page.click(target)
        expect(panes).to_have_id(pane)
        scrollers = page.locator("html, #team, .listing, .thread")
        assert scrollers.evaluate_all("all => all.every(e => e.scrollWidth <= e.clientWidth)")

    def is_light():
        ground = page.evaluate("getComputedStyle(document.body).backgroundColor")
        return int(re.findall(r"\d+", ground)[0]) > 128

    assert is_light()
    page.emulate_media(color_scheme="dark")
    assert not is_light()
    page.click("#theme")
    assert is_light()
