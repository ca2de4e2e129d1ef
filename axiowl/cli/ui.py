"""`ui`."""

import os
import signal
import sys
import threading
from contextlib import suppress

import click

from axiowl.cli import output
from axiowl.model import Json
from axiowl.routing import identity
from axiowl.web import presence


@click.command()
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    help=f"On 127.0.0.1; 0 takes any free one.  [default: {presence.DEFAULT_PORT}]",
)
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@output.json_option
def ui(port: int | None, no_browser: bool) -> None:
    """Show the whole team in a browser, until interrupted."""
    # Before the signal is caught: pydantic swallows an interrupt that lands while it loads.
    from axiowl.relay import ssh
    from axiowl.web.server import serve

    identity.require_owner()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the key is removed
    with suppress(KeyboardInterrupt), presence.claim(port) as (shown, listening):
        output.show(shown, _render)
        if not no_browser:
            _open_browser(shown["sign_in"], patience=0 if listening else 5)
        if listening:  # a browser that comes early waits at the port
            serve(listening.listener, listening.key, ssh.verify)


def _render(shown: Json) -> None:
    output.fields(
        ("Address", shown["url"]),
        ("To sign in, open", shown["sign_in"]),
        # Anything but a terminal may be a log. A link would do, but a click puts it in an argv.
        ("Or paste this key", presence.key())
        if sys.stdout.isatty()
        else ("Or paste the key from", shown["key_file"]),
    )
    already = f"It was running already (pid {shown['pid']})."
    output.say(already if shown["already_running"] else "Ctrl+C stops it; mail moves without it.")


def _open_browser(address: str, patience: float) -> None:
    import webbrowser

    desktop = any(map(os.environ.get, ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY")))
    if desktop or sys.platform != "linux":  # else a text browser would take over the terminal
        # Some browsers return only when they are closed.
        opening = threading.Thread(target=webbrowser.open, args=[address], daemon=True)
        opening.start()
        opening.join(patience)
