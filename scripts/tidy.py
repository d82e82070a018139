"""Runs clang-tidy once on each source of a configured build, several at a time."""

import argparse
import json
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a folder with compile_commands.json")
    parser.add_argument("--clang-tidy", default="clang-tidy")
    parser.add_argument("--jobs", type=int, default=1)
    arguments = parser.parse_args()

    # clang-tidy would check a source again for each target that it is in.
    commands = {entry["file"]: entry for entry in json.loads((arguments.build / "compile_commands.json").read_text())}
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(arguments.jobs) as pool:
        Path(folder, "compile_commands.json").write_text(json.dumps(list(commands.values())))

        def passes(source: str) -> bool:
            # The commands are written for g++, some of whose flags clang does not know.
            lenient = "--extra-arg=-Wno-unknown-warning-option"
            command = [arguments.clang_tidy, "-p", folder, "--quiet", lenient, source]
            result = subprocess.run(command, capture_output=True, text=True, check=False)
            if result.returncode != 0:
                print(result.stdout + result.stderr, flush=True)
            return result.returncode == 0

        results = list(pool.map(passes, commands))
    print(f"clang-tidy: {sum(results)} of {len(results)} sources are clean")
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
