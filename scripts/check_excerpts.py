"""Checks that each C and C++ block of the manual is a run of lines from docs/examples/, which the tests build and run.

Indentation and blank lines do not count, and a line that is only `// ...` stands for any number of lines.
"""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^ *```(cpp|c\+\+|c)\n(.*?)^ *```", re.MULTILINE | re.DOTALL)
GAP = "// ..."


def lines_of(code: str) -> list[str]:
    return [line.strip() for line in code.splitlines() if line.strip()]


def is_excerpt(block: str, example: str) -> bool:
    pattern = "".join(r"(?:.*\n)*?" if line == GAP else re.escape(line) + r"\n" for line in lines_of(block))
    return re.search("^" + pattern, "\n".join(lines_of(example)) + "\n", re.MULTILINE) is not None


def main() -> int:
    blocks = strays = 0
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]:
        text = page.read_text(encoding="utf-8")
        for block in BLOCK.finditer(text):
            blocks += 1
            examples = ROOT.glob("docs/examples/*.c" if block[1] == "c" else "docs/examples/*.cpp")
            if not any(is_excerpt(block[2], example.read_text(encoding="utf-8")) for example in examples):
                strays += 1
                line = text.count("\n", 0, block.start()) + 1
                print(f"{page.relative_to(ROOT)}:{line}: this block is in no file of docs/examples/")
    print(f"{blocks - strays} of {blocks} C and C++ blocks are excerpts of the examples")
    return 0 if blocks and not strays else 1


if __name__ == "__main__":
    sys.exit(main())
