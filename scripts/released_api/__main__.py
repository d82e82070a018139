"""Fails if a released name has gone or changed, in the C++ headers, the C headers or the Python package."""

import argparse
import sys
from pathlib import Path

from . import headers, package

HERE = Path(__file__).parent
LANGUAGES: dict[str, type[headers.HeaderApi | package.PythonApi]] = {
    "cpp": headers.CppApi,
    "c": headers.CApi,
    "python": package.PythonApi,
}


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="python -m scripts.released_api", description=__doc__)
    parser.add_argument("--record", action="store_true", help="take the tree as the new release")
    parser.add_argument("--tree", type=Path, default=HERE.parents[1], help="the checkout to read")
    parser.add_argument("--released", type=Path, default=HERE / "record", help="the folder of the record")
    arguments = parser.parse_args(argv)

    broken = 0
    for language, read in LANGUAGES.items():
        api = read(arguments.tree.resolve())
        record = arguments.released / f"{language}.txt"
        if arguments.record:
            sections = ["\n".join([f"[{name}]", *lines]) for name, lines in api.sections().items()]
            record.write_text("\n\n".join(sections) + "\n")
        section, checked = "", 0
        for line in filter(None, record.read_text().splitlines()):
            if line.startswith("["):
                section = line[1:-1]
                continue
            checked += 1
            if not api.keeps(section, line):
                broken += 1
                print(f"{section} no longer has: {line}")
        print(f"{language}: checked {checked} released declarations")
    return 1 if broken else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
