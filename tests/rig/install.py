"""`python -m tests.rig.install [NAME...]` installs the programs that the tests need."""

import sys

from tests.rig import harnesses, programs


def main(names):
    harnesses.drivers()  # Importing a driver declares its programs.
    wanted = [program for program in programs.DECLARED if not names or program.name in names]
    if unknown := set(names) - {program.name for program in wanted}:
        known = ", ".join(program.name for program in programs.DECLARED)
        sys.exit(f"unknown program {', '.join(sorted(unknown))}; known: {known}")
    system = [p for p in wanted if isinstance(p, programs.Debian) and not p.find()]
    if packages := sorted({package for p in system for package in p.packages.split()}):
        print("installing", *packages, flush=True)
        programs.install_system_packages(packages)
    for program in wanted:
        print(f"{program.name:16}{program.path()}", flush=True)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except programs.MissingProgramError as error:
        sys.exit(str(error))
