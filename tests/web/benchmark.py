"""Runs the browser's benchmark in headless Chromium: `make web-bench`."""

import argparse
import statistics

from web.chromium import SITE, serving_browser

MODULE = f"(await import('{SITE}/benchmark.js'))"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=1)
    parser.add_argument("--filter", default="", help="a part of the names of the rows to run")
    arguments = parser.parse_args()

    with serving_browser() as browser:
        page = browser.new_page()
        page.goto(f"{SITE}/benchmark.html")
        rows = [row for row in page.evaluate(f"async () => Object.keys({MODULE}.ROWS)") if arguments.filter in row]
        results = {row: [] for row in rows}
        for _ in range(arguments.rounds):
            for row in rows:
                results[row].append(page.evaluate(f"async (x) => {MODULE}.measure(...x)", [row, arguments.seconds]))
        print(f"Chromium {browser.browser.version}; ns a voice-frame, in {arguments.rounds} interleaved rounds")
    print(f"{'':50}{'best':>8}{'median':>8}{'level':>10}")
    for row, rounds in results.items():
        times = [each["nanoseconds"] for each in rounds]
        print(f"{row:50}{min(times):8.1f}{statistics.median(times):8.1f}{rounds[0]['level_db']:7.1f} dB")


if __name__ == "__main__":
    main()
