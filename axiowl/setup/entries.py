"""Bringing AxiOwl's entries in one settings file into line with what is wanted."""

import json
import re
from collections.abc import Iterator, Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any

from axiowl.providers.integration import AddItem, SetKey
from axiowl.setup.document import ABSENT, Document, same
from axiowl.setup.record import EditedFile, Setting
from axiowl.setup.steps import CHANGED_SINCE, Action, Step

Entry = SetKey | AddItem

_OUR_COMMAND = re.compile(r"-m\W+axiowl(\.hooks|\W+mcp)\b")  # however its words are quoted


class Entries:
    """Edits `document` and keeps `record` true of it. Nothing here touches the disk."""

    def __init__(self, file: Path, document: Document, record: EditedFile) -> None:
        self._file, self._document, self._record = str(file), document, record

    def reconcile(self, wanted: Sequence[Entry], declined: Sequence[Entry]) -> Iterator[Step]:
        """Put `wanted` in place, leave `declined` as it is, and take out whatever else we added."""
        outdated = [
            setting
            for setting in self._record.settings
            if not any(_records(setting, entry) for entry in (*wanted, *declined))
        ]
        for entry in wanted:
            yield from self._set(entry) if isinstance(entry, SetKey) else self._add(entry)
        self._record.settings = [kept for kept in self._record.settings if kept not in outdated]
        yield from self._take_back([setting for setting in outdated if not setting.required])
        # What the harness requires must stay in a file that the user has since come to rely on.
        if required := [setting for setting in outdated if setting.required]:
            trial = deepcopy(self)
            list(trial._take_back(required))
            if trial._document.fingerprint == self._record.fingerprint:
                yield from self._take_back(required)

    def _take_back(self, settings: Sequence[Setting]) -> Iterator[Step]:
        if not settings:
            return
        for setting in reversed(settings):
            yield from self._unset(setting) if setting.kind == "key" else self._take_out(setting)
        for path in sorted(self._record.containers, key=len, reverse=True):
            if self._document.get(path) in ({}, []):
                self._document.remove(path[:-1], path[-1])

    def _set(self, entry: SetKey) -> Iterator[Step]:
        present, recorded = self._document.get(entry.path), self._recorded(entry)
        if present is not ABSENT and entry.keep_existing:
            return
        value = _rebased(present, recorded.value, entry.value) if recorded else entry.value
        if same(present, value):
            if not recorded and _runs_axiowl(value):
                self._record.settings.append(Setting(kind="key", path=entry.path, value=value))
            return
        if not recorded:
            replaced = [] if present is ABSENT else [present]
            recorded = Setting(kind="key", path=entry.path, value=None, replaced=replaced)
            recorded.required = _is_required(entry)
            self._record.settings.append(recorded)
        recorded.value = entry.value
        self._note_containers(entry.path[:-1])
        self._document.put(entry.path, value)
        action = Action.ADD if present is ABSENT else Action.UPDATE
        yield Step(action, self._file, _key(entry.path, entry.value), entry.why, entry.consent)

    def _add(self, entry: AddItem) -> Iterator[Step]:
        items = self._document.items(entry.path)
        is_new = entry.value not in items
        if not self._recorded(entry) and (is_new or _runs_axiowl(entry.value)):
            self._record.settings.append(Setting(kind="item", path=entry.path, value=entry.value))
        if not is_new:
            return
        self._note_containers(entry.path)
        self._document.append(entry.path, entry.value)
        twins = [n for n, item in enumerate(items) if _runs_axiowl(item)]
        twins *= _runs_axiowl(entry.value)
        for index in reversed(twins):
            self._document.remove(entry.path, index)
        action = Action.UPDATE if twins else Action.ADD
        yield Step(action, self._file, _item(entry.path, entry.value), entry.why, entry.consent)

    def _unset(self, setting: Setting) -> Iterator[Step]:
        path, present = setting.path, self._document.get(setting.path)
        if present is ABSENT:
            return
        if not same(present, setting.value):
            yield Step(Action.LEAVE, self._file, ".".join(path), CHANGED_SINCE)
        elif setting.replaced:
            self._document.put(path, setting.replaced[0])
            yield Step(Action.RESTORE, self._file, ".".join(path))
        else:
            self._document.remove(path[:-1], path[-1])
            yield Step(Action.REMOVE, self._file, ".".join(path))

    def _take_out(self, setting: Setting) -> Iterator[Step]:
        path, items = setting.path, self._document.items(setting.path)
        if setting.value in items:
            self._document.remove(path, items.index(setting.value))
            yield Step(Action.REMOVE, self._file, _item(path, setting.value))
        elif not self._record.settings and any(map(_runs_axiowl, items)):
            yield Step(Action.LEAVE, self._file, ".".join(path), CHANGED_SINCE)

    def _recorded(self, entry: Entry) -> Setting | None:
        return next((found for found in self._record.settings if _records(found, entry)), None)

    def _note_containers(self, path: tuple[str, ...]) -> None:
        known = self._record.containers
        known += [made for made in self._document.missing(path) if made not in known]


def _records(setting: Setting, entry: Entry) -> bool:
    if isinstance(entry, SetKey):
        return (setting.kind, setting.path) == ("key", entry.path)
    return (setting.kind, setting.path, setting.value) == ("item", entry.path, entry.value)


def _is_required(entry: SetKey) -> bool:
    is_about_axiowl = entry.consent or any("axiowl" in key for key in entry.path)
    return entry.keep_existing and not is_about_axiowl


def _rebased(present: Any, old: Any, new: Any) -> Any:
    """Our `new` table, with the keys that the user has added to our `old` one."""
    if not all(isinstance(table, dict) for table in (present, old, new)):
        return new
    added = {key: value for key, value in present.items() if key not in old and key not in new}
    return {key: _rebased(present.get(key), old.get(key), new[key]) for key in new} | added


def _runs_axiowl(value: Any) -> bool:
    """A hook or server that some install wrote, though its record may be gone."""
    return bool(_OUR_COMMAND.search(json.dumps(value, default=str)))


def _key(path: tuple[str, ...], value: Any) -> str:
    name = ".".join(path)
    return name if isinstance(value, dict) else f"{name} = {json.dumps(value)}"


def _item(path: tuple[str, ...], value: Any) -> str:
    return ".".join(path) + (f": {value}" if isinstance(value, str) else "")
