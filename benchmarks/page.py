"""How long the page's first view takes, in headless Chromium, over a large history.

python -m benchmarks.page [--messages 1000000] [--agents 10000]
"""

import json
import statistics
import time

import click

from axiowl.store import database
from benchmarks import population
from tests.rig import Sandbox, network
from tests.web.service import Service, chromium

TARGET_MS = 500
_ROUNDS = 5

# From the start of the navigation to the frame after the one that shows the conversations.
_STOPWATCH = """
window.firstView = new Promise(resolve => document.addEventListener("drawn", () =>
  requestAnimationFrame(() => setTimeout(() => resolve(performance.now())))));
"""
_OTHER_VIEWS = {
    "redraw_ms": "/",
    "inbox_ms": "/?inbox=1",
    "one_agent_ms": "/?agent=agent-0",
    "search_with_no_match_ms": "/?search=nowhere",
}


def measure(messages: int = 100_000, agents: int = population.TEAM) -> dict[str, float]:
    """Each first view is the first request to a new `axiowl ui`, from a new browser profile."""
    network.go_offline()
    with Sandbox() as sandbox, sandbox.as_environment(), chromium(sandbox) as browser:
        population.fill(messages=messages, agents=agents)
        database.close()
        views = [_first_view(browser, Service(sandbox)) for _ in range(_ROUNDS)]
        service = Service(sandbox)
        others = {name: _answer_time(service, path) for name, path in _OTHER_VIEWS.items()}
    return {
        "messages": messages,
        "agents": agents,
        "first_view_ms": round(statistics.median(views)),
        "slowest_first_view_ms": round(max(views)),
        "first_view_target_ms": TARGET_MS,
        **others,
    }


def _first_view(browser, service: Service) -> float:
    service.request("/static/owl.svg")  # it has finished starting; this reads no mail
    tab = browser.new_page()
    tab.add_init_script(_STOPWATCH)
    tab.goto(f"{service.url}#key={service.key}")
    taken = tab.evaluate("window.firstView")
    assert tab.locator(".entry").count(), "the view shows no conversations"
    tab.close()
    service.stop()
    return taken


def _answer_time(service: Service, path: str) -> int:
    """The service's share alone, in milliseconds."""
    times = []
    for _ in range(_ROUNDS):
        started = time.perf_counter()
        assert service.request(path).status == 200
        times.append(time.perf_counter() - started)
    return round(statistics.median(times) * 1000)


@click.command()
@click.option("--messages", type=click.IntRange(1), default=100_000, show_default=True)
@click.option("--agents", type=click.IntRange(1), default=population.TEAM, show_default=True)
def main(messages: int, agents: int) -> None:
    click.echo(json.dumps(measure(messages, agents), indent=1))


if __name__ == "__main__":
    main()
