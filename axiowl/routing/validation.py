"""What a send must be before anybody is looked up."""

from axiowl import settings
from axiowl.errors import AxiOwlError, UsageError

_LONGEST_KEY = 500


def check_target(address: str) -> None:
    if not address:
        raise UsageError(
            "target is required", "Name it with --to; `axiowl list agents` shows the names."
        )


def check_ttl(ttl: float | None) -> None:
    if ttl and ttl > (limit := settings.current().max_ttl):
        longest = settings.format_duration(limit)
        raise UsageError(f"mail waits at most {longest} (max_ttl)", "Give a shorter --ttl.")


def check_key(key: str | None) -> None:
    if key is not None and not (key.isprintable() and 0 < len(key) <= _LONGEST_KEY):
        raise UsageError(f"a key is 1 to {_LONGEST_KEY} printable characters", "Choose another.")


def checked_body(body: str | bytes) -> str:
    limit = settings.current().max_body_bytes
    try:
        raw = body if isinstance(body, bytes) else body[: limit + 1].encode()
        if len(raw) > limit:
            raise AxiOwlError(
                f"the body is over the limit of {limit} bytes (max_body_bytes)",
                "Put the text in a file and send the path.",
            )
        text = body.decode("utf-8-sig") if isinstance(body, bytes) else body
    except UnicodeError as error:
        raise AxiOwlError(f"the body is not UTF-8 text ({error})", "Convert it to UTF-8.") from None
    if not text.strip():
        raise AxiOwlError("message body is empty", "Give the text with --body or --stdin.")
    if "\0" in text:
        raise AxiOwlError(
            "the body holds NUL bytes, so it is not UTF-8 text", "Convert it to UTF-8."
        )
    return text
