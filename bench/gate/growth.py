#!/usr/bin/env python3
"""Times `gpubench history` on made-up nightly runs, and `gpubench compare` on many cases.

Each run is a real result file's cases repeated under new ids, samples included, with 2% noise.
"""

import argparse
import json
import random
import resource
import subprocess
import tempfile
import time
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

SECONDS = "<seconds>"  # stands for a time in the text of a run


def pattern(real: dict[str, Any], count: int, samples: int) -> list[str]:
    """The text of a run, cut where its times go."""
    cases = []
    for number in range(count):
        case = real["cases"][number % len(real["cases"])]
        timings = {
            name: {**each, "seconds": SECONDS, "samples": each["samples"][:samples]}
            for name, each in case["timings"].items()
        }
        cases.append({**case, "id": f"{case['id']}/copy={number}", "timings": timings})
    machine = {**real["machine"], "date": "<date>", "revision": "<revision>"}
    return json.dumps({**real, "machine": machine, "cases": cases}).split(f'"{SECONDS}"')


def write_run(path: Path, pieces: list[str], night: int, level: float) -> None:
    date = datetime(2020, 1, 1) + timedelta(night)
    head = pieces[0].replace("<date>", f"{date:%FT%TZ}").replace("<revision>", f"r{night}")
    times = (f"{level * random.lognormvariate(0, 0.02)}{piece}" for piece in pieces[1:])
    path.write_text(head + "".join(times))


def show_time(label: str, *words: object) -> None:
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
    subprocess.run([str(word) for word in words], check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    used = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    print(f"{label}: {time.monotonic() - start:.2f} s, {used:.2f} s of CPU time", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default="build/gpubench")
    parser.add_argument("--like", type=Path, default="results/h100/results.json")
    parser.add_argument("--runs", type=int, default=2000)
    options = parser.parse_args()
    real = json.loads(options.like.read_text())
    random.seed(1)
    with tempfile.TemporaryDirectory() as name:
        folder, pieces = Path(name), pattern(real, 50, 1000)
        for night in range(options.runs):
            write_run(folder / f"{night}.json", pieces, night, 1 + 0.1 * (2 * night > options.runs))
        size = sum(path.stat().st_size for path in folder.iterdir()) / 1e6
        for form in ("table", "html", "json"):
            label = f"history of {options.runs} runs of 50 cases ({size:.0f} MB) as {form}"
            show_time(label, options.program, "history", folder, "--format", form)
        for count in (2000, 20000):
            run = folder / "0.json"
            write_run(run, pattern(real, count, 10), 0, 1)
            show_time(f"compare of {count} cases", options.program, "compare", run, run)


if __name__ == "__main__":
    main()
