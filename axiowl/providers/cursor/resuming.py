"""Running a turn in a CLI chat that no process has open."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from axiowl.errors import AxiOwlError
from axiowl.model import Json
from axiowl.providers.cursor import chat_store, launcher
from axiowl.providers.cursor.chat_store import Chat
from axiowl.providers.edge import Home, Route, Target
from axiowl.providers.plumbing import headless, holder
from axiowl.providers.plumbing.commands import last_line, run_to_end
from axiowl.providers.plumbing.recognising import is_session_id

FAMILY = "cursor-cli"

OUTPUT = headless.Output(
    session_of=lambda row: row.get("session_id") if row.get("subtype") == "init" else None,
    success_of=lambda row: row.get("is_error") is False if row.get("type") == "result" else None,
)


def _command(home: Home, chat_id: str) -> list[str]:
    # `--trust` answers only the workspace question; `--force` would approve every tool.
    options = ("-p", "--output-format", "stream-json", "--trust", "--resume", chat_id)
    return launcher.command(home, *options)


def existing(target: Target) -> Chat:
    """Cursor would start an empty chat under an id that it cannot find, and echo that id."""
    chat = chat_store.find(target.home.env, target.session_id)
    if chat is None:
        raise AxiOwlError(
            f"Cursor has no chat {target.session_id} any more",
            "Point the name at another with `axiowl registry rebind`.",
        )
    chat = chat._replace(workspace=chat.workspace or target.workspace)
    if not chat.workspace or not chat.is_found_from(chat.workspace):
        raise AxiOwlError(
            f"the directory in which Cursor began chat {chat.id} is not known, or has moved",
            "Open the chat yourself, then send again.",
        )
    return chat


@contextmanager
def route(home: Home, chat: Chat, env: Mapping[str, str], mark: Json) -> Iterator[Route]:
    env = {**env, "CURSOR_CONFIG_DIR": str(chat.config_dir)}
    with holder.resume(
        FAMILY, chat.id, _command(home, chat.id), env=env, cwd=chat.workspace
    ) as run:
        mark |= {"run": run.id, "history_tip": chat.history_tip}
        yield Route(
            "cursor_resume",
            lambda letter: headless.hand_over(run, OUTPUT, mark, chat.id, letter.text),
            mark,
        )


def untouched(target: Target, mark: Json) -> bool:
    chat = chat_store.find(target.home.env, target.session_id)
    return bool(chat and chat.history_tip and chat.history_tip == mark["history_tip"])


def create(home: Home, env: Mapping[str, str], workspace: Path) -> Chat:
    printed = run_to_end(launcher.command(home, "create-chat"), env=env, cwd=workspace)
    if not is_session_id(chat_id := last_line(printed)):
        raise AxiOwlError("`cursor-agent create-chat` printed no chat id", "Run `axiowl doctor`.")
    if chat_store.find(home.env, chat_id) is None:  # it may be stored only with its first message
        command = _command(home, chat_id)
        run_to_end(command, env=env, cwd=workspace, stdin=headless.FIRST_PROMPT, seconds=180)
    if chat := chat_store.find(home.env, chat_id):
        return chat
    raise AxiOwlError(f"Cursor did not store the new chat {chat_id}", "Run `axiowl doctor`.")
