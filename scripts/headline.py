#!/usr/bin/env python3
"""Print the README's headline table from a result file: each workload at its largest size.

The cells are cut from `gpubench report`'s own Markdown, so the two cannot round differently.
"""

import argparse
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

BUILD = Path(os.environ.get("GPUBENCH_BUILD", Path(__file__).resolve().parents[1] / "build"))

# The headline's columns, and their headings in the report.
COLUMNS = {
    "CPU": "CPU",
    "GPU": "GPU",
    "Speedup": "Speedup: end to end",
    "With the data resident": "Speedup: resident",
    "Speedup in 2010": "2010 paper: Speedup",
}
TABLE = re.compile(r"^\*\*Table [1-4]\.\*\* (.*?), single precision.*\n\n((?:\|.*\n)+)", re.M)


def cells(line: str) -> list[str]:
    return [cell.strip() for cell in line.strip("|").split("|")]


def headline_rows(report: str) -> Iterator[list[str]]:
    for title, table in TABLE.findall(report):
        lines = table.splitlines()
        headings = [heading.split(" (")[0] for heading in cells(lines[0])]  # "CPU (mkl)"
        largest = dict(zip(headings, cells(lines[-1]), strict=True))
        figures = [largest.get(heading, "").split(" ±")[0] for heading in COLUMNS.values()]
        yield [title, cells(lines[-1])[0], *figures]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", help="a results.json written by gpubench paper")
    line = [BUILD / "gpubench", "report", "--format", "md", "--", parser.parse_args().results]
    try:
        report = subprocess.run(line, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout
    except FileNotFoundError:
        sys.exit(f"{line[0]} is missing; run make first")
    except subprocess.CalledProcessError as failure:
        sys.exit(failure.returncode)
    rows = list(headline_rows(report))
    if not rows:
        sys.exit("the file has none of the paper's tables; write one with gpubench paper")
    table = [["Workload", "Size", *COLUMNS], [":---", *["---:"] * (1 + len(COLUMNS))], *rows]
    sys.stdout.buffer.write("".join(f"| {' | '.join(row)} |\n" for row in table).encode())


if __name__ == "__main__":
    main()
