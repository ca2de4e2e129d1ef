"""Finding other programs, and running them with their arguments intact.

Windows runs a `.cmd` file through `cmd.exe`, which expands `%NAME%`, stops at a newline and obeys
`&`, however the arguments are quoted. npm installs every harness as such a shim.
"""

import os
import re
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

# The line on which a shim of npm, pnpm or Yarn hands all its arguments to the real program.
_HAND_OFF = r'(?m)(%_prog%"|node(?:\.exe)?"?|^@?) *"%(?:~dp0|dp0%)\\?([^"%]+)" +%\*\s*$'
_MEANS_SOMETHING_TO_CMD = r'["%!^&|<>\r\n]'


def find(name: str, env: Mapping[str, str]) -> str | None:
    """The program of that name on `env`'s PATH."""
    import shutil

    if sys.platform != "win32":
        return shutil.which(name, path=env.get("PATH"))
    # There `which` prefers the current directory, which may be a repository just cloned.
    folders = (Path(folder.strip('"')) for folder in env.get("PATH", os.environ["PATH"]).split(";"))
    files = (
        folder / f"{name}{suffix}"
        for folder in folders
        if folder.is_absolute()
        for suffix in (".com", ".exe", ".bat", ".cmd")
    )
    return next(map(str, filter(os.path.isfile, files)), None)


def command(argv: Sequence[str], env: Mapping[str, str]) -> list[str]:
    """`argv`, with a shim replaced by what it runs. Raises OSError rather than risk an argument."""
    program, *args = argv
    if sys.platform != "win32" or not program.lower().endswith((".cmd", ".bat")):
        return list(argv)
    if behind := _behind(Path(program), env):
        return [*behind, *args]
    if risky := re.search(_MEANS_SOMETHING_TO_CMD, " ".join(argv)):
        raise OSError(f"it is a batch file, and cmd.exe would act on {risky[0]!r} in its arguments")
    return list(argv)


def _behind(shim: Path, env: Mapping[str, str]) -> list[str] | None:
    script = shim.read_text("utf-8", "replace")
    if not (line := re.search(_HAND_OFF, script)) or not (shim.parent / line[2]).is_file():
        return None
    target = os.path.normpath(shim.parent / line[2])
    if not line[1].strip("@"):
        return [target] if target.lower().endswith(".exe") else None
    if "node.exe" not in script:  # npm also makes shims for scripts in other languages
        return None
    node = find("node", {"PATH": f"{shim.parent};{env.get('PATH', '')}"})
    return [node, target] if node and node.lower().endswith(".exe") else None
