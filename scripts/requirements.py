"""Prints what pyproject.toml requires for `build` or for one extra, so that pip can install it without earful."""

import re
import sys
from pathlib import Path

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib  # the Makefile installs it

PYPROJECT = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text(encoding="utf-8"))


def of_extra(name: str) -> list[str]:
    found: list[str] = []
    for requirement in PYPROJECT["project"]["optional-dependencies"][name]:
        if own := re.fullmatch(r"earful\[(.+)\]", requirement):
            for extra in own[1].split(","):
                found += of_extra(extra.strip())
        else:
            found.append(requirement)
    return found


if __name__ == "__main__":
    group = sys.argv[1]
    requirements = PYPROJECT["build-system"]["requires"] if group == "build" else of_extra(group)
    print(*PYPROJECT["project"]["dependencies"], *requirements, sep="\n")
