"""Making the disk match an integration's changes, or only saying what that would take."""

import hashlib
import shlex
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from axiowl import __version__
from axiowl.errors import AxiOwlError
from axiowl.providers.integration import AddItem, Change, Consent, OwnFile, RunOnce, SetKey, Site
from axiowl.providers.plumbing.commands import run_to_end
from axiowl.setup import backups, record
from axiowl.setup.document import Document
from axiowl.setup.entries import Entries, Entry
from axiowl.setup.record import EditedFile, WholeFile
from axiowl.setup.steps import CHANGED_SINCE, Action, Step
from axiowl.system import files

_COMMAND_SECONDS = 180


class Installation:
    """One pass over one integration's files. A file that fails is untouched; the rest go on."""

    def __init__(self, name: str, site: Site, *, write: bool) -> None:
        self._name, self._site, self._write = name, site, write
        self._record = record.load(name)
        self._steps: list[Step] = []

    def install(self, changes: Sequence[Change], declined: Collection[Consent] = ()) -> list[Step]:
        wanted = [change for change in changes if change.consent not in declined]
        unwanted = [change for change in changes if change.consent in declined]
        self._record.axiowl_version = __version__
        self._record.mcp_command = list(self._site.mcp_command)
        # Files first: a setting may point at one. Those in another home of the harness stay.
        own = {change.file for change in changes if isinstance(change, OwnFile)}
        for change in wanted:
            if isinstance(change, OwnFile):
                self._attempt(change.file, partial(self._put_file, change))
        for file in dict.fromkeys(entry.file for entry in _entries(wanted)):
            here = (_entries(wanted, file), _entries(unwanted, file))
            self._attempt(file, partial(self._edit, file, *here))
        for file in sorted(self._record.whole.keys() - own):
            if file.parent in {current.parent for current in own}:
                self._attempt(file, partial(self._remove_file, file))
        for change in wanted:
            if isinstance(change, RunOnce) and not change.present:
                self._attempt(shlex.join(change.apply), partial(self._run, change))
        return self._steps

    def uninstall(self) -> list[Step]:
        for command in list(self._record.undo_commands):
            self._attempt(shlex.join(command), partial(self._undo, command))
        for file in list(self._record.edited):
            self._attempt(file, partial(self._edit, file, (), ()))
        for file in list(self._record.whole):
            self._attempt(file, partial(self._remove_file, file))
        if self._write and not any(step.action is Action.FAIL for step in self._steps):
            for folder in sorted(self._record.folders, reverse=True):
                with suppress(OSError):  # it is in use
                    folder.rmdir()
            record.file_of(self._name).unlink(missing_ok=True)
        return self._steps

    def _attempt(self, where: Path | str, work: Callable[[], Iterator[Step]]) -> None:
        before = self._record.model_copy(deep=True)
        try:
            self._steps += list(work())
        except AxiOwlError as error:
            cause, fix = error.cause, error.next_step
        except OSError as error:
            cause, fix = error.strerror or str(error), "Make it accessible, then try again."
        except (ValueError, RecursionError) as error:
            cause, fix = str(error), "It was left untouched. Correct it, then try again."
        else:
            if self._write:
                record.save(self._name, self._record)
            return
        self._record = before
        self._steps.append(Step(Action.FAIL, str(where), cause, fix))

    def _edit(
        self, file: Path, wanted: Sequence[Entry], declined: Sequence[Entry]
    ) -> Iterator[Step]:
        old = files.read(file)
        document = Document(file, old or b"")
        blank = old.decode() if old is not None and document.is_blank else None
        first = EditedFile(fingerprint=document.fingerprint, created=old is None, blank=blank)
        known = self._record.edited.setdefault(file, first)
        unedited = document.content
        steps = list(Entries(file, document, known).reconcile(wanted, declined))
        if not known.settings:
            del self._record.edited[file]
        backup = None
        if self._write and document.content != unedited:
            backup = str(backups.keep(file, old)) if old else None
            if files.read(file) != old:
                raise AxiOwlError("another program is writing to it", "Try again.")
            if document.is_blank and known.created:
                file.resolve().unlink()
            elif document.is_blank and known.blank is not None:
                self._replace(file, known.blank.encode())
            else:
                self._replace(file, document.content)
        return (step._replace(backup=backup) for step in steps)

    def _put_file(self, change: OwnFile) -> Iterator[Step]:
        old, known = files.read(change.file), self._record.whole.get(change.file)
        backup = None
        if old != change.content:
            if self._write:
                if old is not None and not (known and known.sha256 == _digest(old)):
                    backup = backups.keep(change.file, old)
                self._replace(change.file, change.content)
            action = Action.ADD if old is None else Action.UPDATE
            saved = str(backup) if backup else None
            yield Step(action, str(change.file), "", change.why, change.consent, saved)
        self._record.whole[change.file] = WholeFile(
            sha256=_digest(change.content), replaced=known.replaced if known else backup
        )

    def _remove_file(self, file: Path) -> Iterator[Step]:
        present, known = files.read(file), self._record.whole.pop(file)
        if present is None:
            return
        if _digest(present) != known.sha256:
            yield Step(Action.LEAVE, str(file), "", CHANGED_SINCE)
            return
        original = files.read(known.replaced) if known.replaced else None
        if self._write and original is None:
            file.unlink()
        elif self._write and original is not None:
            self._replace(file, original)
        yield Step(Action.REMOVE if original is None else Action.RESTORE, str(file))

    def _run(self, change: RunOnce) -> Iterator[Step]:
        if self._write:
            run_to_end(change.apply, env=self._site.env, seconds=_COMMAND_SECONDS)
        if list(change.undo) not in self._record.undo_commands:
            self._record.undo_commands.append(list(change.undo))
        yield Step(Action.RUN, shlex.join(change.apply), "", change.why, change.consent)

    def _undo(self, command: list[str]) -> Iterator[Step]:
        self._record.undo_commands.remove(command)
        try:
            if self._write:
                run_to_end(command, env=self._site.env, seconds=_COMMAND_SECONDS)
        except AxiOwlError as error:  # the user may have removed the harness, or undone it already
            yield Step(Action.LEAVE, shlex.join(command), "", error.cause)
        else:
            yield Step(Action.RUN, shlex.join(command))

    def _replace(self, file: Path, content: bytes) -> None:
        self._record.folders += files.missing_folders(file)
        files.replace(file, content)


def _entries(changes: Sequence[Change], file: Path | None = None) -> list[Entry]:
    entries = (change for change in changes if isinstance(change, SetKey | AddItem))
    return [entry for entry in entries if file in (None, entry.file)]


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
