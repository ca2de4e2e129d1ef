"""How to start `cursor-agent`.

On Windows it is a batch file, which runs PowerShell, which runs the newest of the versions beside
it. Both would stand between AxiOwl and the turn's input, and stopping the first would not stop it.
"""

import re
from pathlib import Path

from axiowl.providers.cursor import places
from axiowl.providers.edge import Home

# A date, perhaps a time, and a commit. A download that is not finished has another name.
_VERSION = re.compile(r"(\d{4}\.\d\d?\.\d\d?(?:-\d\d){0,3})-[0-9a-f]+")
_PARTS = ("node.exe", "index.js")


def command(home: Home, *args: str) -> list[str]:
    program = Path(home.require(places.PROGRAM))
    if program.suffix == ".cmd":
        for folder in (program.parent, *_newest_first(program.parent / "versions")):
            if all((folder / part).is_file() for part in _PARTS):
                return [*(str(folder / part) for part in _PARTS), *args]
    return [str(program), *args]


def _newest_first(versions: Path) -> list[Path]:
    dates = {
        folder: [int(number) for number in re.split(r"[.-]", named[1])]
        for folder in versions.glob("*")
        if (named := _VERSION.fullmatch(folder.name))
    }
    return sorted(dates, key=dates.__getitem__, reverse=True)
