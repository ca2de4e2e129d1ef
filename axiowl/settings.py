"""`config.toml`: every limit and default that the owner can change."""

import re
from dataclasses import dataclass, fields
from functools import lru_cache
from pathlib import Path

from axiowl import paths
from axiowl.errors import AxiOwlError, UsageError

_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
_DURATION_PART = re.compile(r"([0-9]{1,9}(?:\.[0-9]{1,9})?) ?([smhdw]) ?")


def parse_duration(text: str) -> float:
    """Seconds in a duration such as `90s`, `2h` or `1h30m`."""
    spelled = text.strip().lower()
    seconds = sum(float(count) * _UNITS[unit] for count, unit in _DURATION_PART.findall(spelled))
    if _DURATION_PART.sub("", spelled) or seconds <= 0:
        raise UsageError(
            f"{text[:40]!r} is not a duration", "Give a number above 0 and a unit: 30s, 5m, 2h, 7d."
        )
    return seconds


def format_duration(seconds: float) -> str:
    unit = next((unit for unit in "dhm" if seconds >= _UNITS[unit]), "s")
    return f"{round(seconds / _UNITS[unit], 1):g}{unit}"


@dataclass(frozen=True)
class Settings:
    """Fields of type float are durations in seconds."""

    max_body_bytes: int = 256 * 1024
    max_name_length: int = 200
    max_waiting: int = 10_000
    default_ttl: float = 24 * 3600.0
    max_ttl: float = 7 * 86400.0
    sends_per_minute: int = 60
    repeat_window: float = 10.0
    max_hops: int = 100
    blocked_notice_after: float = 300.0
    write_timeout: float = 60.0
    accept_bypassed: bool = False
    max_created_agents: int = 20
    max_unattended_turns: int = 8
    retention: float | None = None
    log_max_bytes: int = 10 * 1024 * 1024
    log_backups: int = 3
    node_name: str | None = None


_pinned: Settings | None = None


def current() -> Settings:
    return _pinned or _read()


def pin() -> Settings:
    """Read the file and keep the result, so a later typo in it cannot stop a running worker."""
    global _pinned
    _pinned = _read()
    return _pinned


def _read() -> Settings:
    path = paths.config_file()
    try:
        found = path.stat()
    except (FileNotFoundError, NotADirectoryError):
        return _DEFAULTS
    return _parse(path, found.st_mtime_ns, found.st_size)


@lru_cache(maxsize=1)
def _parse(path: Path, *_version: int) -> Settings:
    import tomllib

    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        values = {}
        for spelled, value in table.items():
            key = spelled.lower().replace("-", "_")
            if key in values:
                raise ValueError(f"{key} is set twice")
            values[key] = _checked(key, value)
    except UnicodeDecodeError:
        raise AxiOwlError(f"{path} is not UTF-8", "Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        step = 'Write lines like max_hops = 50 or default_ttl = "2h", in plain spaces and quotes.'
        raise AxiOwlError(f"{path}: {error}", step) from None
    except (OSError, ValueError) as error:
        raise AxiOwlError(f"{path}: {error}", "Correct or remove that file.") from None
    return Settings(**values)  # type: ignore[arg-type]


def _checked(key: str, value: object) -> object:
    kinds = {field.name: field.type for field in fields(Settings)}
    if key not in kinds:
        raise ValueError(f"unknown setting {key!r} (known: {', '.join(kinds)})")
    if kinds[key] is bool:
        valid, expected = isinstance(value, bool), "true or false, without quotes"
    elif kinds[key] is int:
        valid, expected = type(value) is int and value > 0, "a whole number above 0, without quotes"
    elif kinds[key] == str | None:
        valid, expected = isinstance(value, str) and bool(value.strip()), "text in quotes"
    else:
        try:
            return parse_duration(str(value))
        except UsageError:
            valid, expected = False, 'a duration such as "2h"'
    if not valid:
        raise ValueError(f"{key} must be {expected}, not {value!r}")
    return value


_DEFAULTS = Settings()
