"""The templates. Every value is escaped, so names and bodies stay text."""

from datetime import datetime

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from axiowl.delivery import advice
from axiowl.model import Json
from axiowl.web import wording


def _local(stamp: str) -> datetime:
    return datetime.fromisoformat(stamp).astimezone()


def _ago(stamp: str) -> str:
    then, now = _local(stamp), datetime.now().astimezone()
    minutes = (now - then).total_seconds() // 60
    if 0 <= minutes < 60:
        return f"{minutes:.0f} min" if minutes else "now"
    if then.date() == now.date():
        return f"{then:%H:%M}"
    return f"{then.day} {then:%b}" + f" {then.year}" * (then.year != now.year)


def _clock(stamp: str) -> str:
    return f"{_local(stamp):%H:%M:%S.%f}"[:-3]


def _day(stamp: str) -> str:
    return f"{_local(stamp):%Y-%m-%d}"


def _shortened(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 1]}…"


def _gist(text: str) -> str:
    return _shortened(" ".join(text[:1000].split()), 160)


def _verbatim(text: str) -> Markup:
    """An HTML parser would turn a bare carriage return into a line feed."""
    return escape(text).replace("\r", Markup("&#13;"))


def _with_commands(advice: str) -> Markup:
    """Set the `commands` in AxiOwl's own advice as code."""
    pieces = enumerate(advice.split("`"))
    return Markup().join(Markup("<code>{}</code>").format(p) if n % 2 else p for n, p in pieces)


_environment = Environment(
    loader=PackageLoader("axiowl.web"),
    autoescape=True,
    undefined=StrictUndefined,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
)
_environment.globals.update(words=wording, proofs=advice.PROOFS)
_environment.filters.update(
    ago=_ago,
    clock=_clock,
    day=_day,
    shortened=_shortened,
    gist=_gist,
    verbatim=_verbatim,
    with_commands=_with_commands,
    counted=wording.counted,
    spelled=wording.spelled,
)


def compile_templates() -> None:
    for name in _environment.list_templates(["html"]):
        _environment.get_template(name)


def render(name: str, values: Json) -> str:
    return _environment.get_template(name).render(values)
