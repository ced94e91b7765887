"""The manual's commands run, it agrees with the committed results, and its links lead somewhere."""

import gzip
import json
import os
import re
import struct
import subprocess
import sys

import pytest
from conftest import BUILD, ROOT, plain_build_only

REFERENCE = ROOT / "results/h100"
PAGES = [ROOT / "README.md", ROOT / "results/README.md", *sorted(ROOT.glob("docs/*.md"))]


def text_of(path):
    return path.read_text(encoding="utf-8")


def test_the_headline_is_the_reference_runs():
    line = [sys.executable, ROOT / "scripts/headline.py", REFERENCE / "results.json"]
    table = subprocess.run(line, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout
    assert len(table.splitlines()) == 6
    assert f"<!-- headline -->\n{table}<!-- /headline -->" in text_of(ROOT / "README.md")


def test_the_committed_tables_are_the_reference_runs(gpubench):
    tables = gpubench("report", REFERENCE / "results.json", "--format", "md").stdout
    assert tables == text_of(REFERENCE / "report.md"), "run make reference-report"


@pytest.mark.parametrize("card", ["h100", "h200"])
def test_stored_results_still_open(gpubench, card):
    paths = list((ROOT / "results" / card).glob("*.json"))
    assert paths and all(card.upper() in gpubench("report", path).stdout for path in paths)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", text_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for link in re.findall(r'(?:\]\(|src=")(?!https?:)([^)"\s]+)', text_of(page)):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists() and (not anchor or anchor in anchors(target)), link


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_no_cell_holds_a_paragraph(page):
    rows = re.findall(r"^\|.*", re.sub(r"\]\([^)]*\)|[`[]", "", text_of(page)), re.MULTILINE)
    assert [cell for row in rows for cell in row.split(" | ") if len(cell) > 130] == []


# Stands for gpubench on the PATH. It samples once, and takes any verdict on such samples.
BRIEFLY = """#!/bin/sh
case $1 in
gate) set -- "$@" --pairs 2 --budget 0.01 ;;
paper) shift; set -- run bench/suites/paper.json "$@" ;;
esac
case $1 in
add | cg | crossover | fft | matmul | run | solve | spmv | svm*)
  set -- "$@" --repeats 1 --threads 1 --plan-time 0.01 ;;
esac
case $* in *--min-speedup* | *--require-gpu*) GPUBENCH_PLUGIN=$STANDIN ;; esac
"$REAL" "$@" || [ $? = 1 ]
"""
# Building, installing and Slurm have tests of their own, and test_install.py runs workloads.md.
RUN_HERE = r"gpubench |mkdir |cd |run=|jq |.*\| gpubench "
SIZES = r"(--(?:sizes|shape|range|train-size|rounds) )(\S+)"
SMALLEST_STORED_FFT = 8192


def shrink(line):
    """Calls this short get no share of the peak, which takes a second to measure."""
    least, fixed = "8" if "svm" in line else "2", {"--train-size ": "20", "--rounds ": "2"}
    return re.sub(SIZES, lambda m: m[1] + fixed.get(m[1], re.sub(r"\d\d+", least, m[2])), line)


def quickest_stored_run():
    files = [json.loads(text_of(path)) for path in REFERENCE.glob("*.json")]
    cases = [case for file in files for case in file["cases"] if case.get("seed")]
    case = min(cases, key=lambda case: case["timings"]["cpu"]["seconds"])
    return {"workload": case["workload"], "sizes": case["size"]}


def script_of(page):
    blocks = "".join(re.findall(r"^```sh\n(.*?)^```", text_of(page), re.MULTILINE | re.DOTALL))
    lines = blocks.replace("\\\n", "").replace(".cu", ".c").splitlines()
    script = "\n".join(shrink(line) for line in lines if re.match(RUN_HERE, line))
    if "--against" in script:
        script = re.sub(r"fft --sizes \S+", f"fft --sizes {SMALLEST_STORED_FFT}", script)
    return "" if page.name == "workloads.md" else script


def readers_files():
    """What the pages take the reader to have."""
    paper = {"schema": 1, "runs": [quickest_stored_run()]}
    ci = {"schema": 1, "runs": [{"workload": name, "sizes": 2} for name in ["fft", "matmul"]]}
    rows = [(i % 2, i % 2 + i / 40, i % 7 / 7) for i in range(30)]
    libsvm = "".join(f"{2 * label - 1} 1:{x} 2:{y}\n" for label, x, y in rows)
    states = ["Stable", "Failure"]
    table = "".join(
        f"{i % 3},{i % 4},{x},{y},{states[label]}\n" for i, (label, x, y) in enumerate(rows)
    )
    stored = text_of(REFERENCE / "crossover-add.json")
    gbench = {"context": {}, "benchmarks": [{"name": "a", "real_time": 1, "time_unit": "ns"}]}
    nvbench = text_of(ROOT / "tests/fuzz/seeds/results/nvbench")
    programs = {"solver": "", "bench": json.dumps(gbench), "nvbench": nvbench}
    return {
        **{f"bench/suites/{name}.json": json.dumps(ci) for name in ["ci", "engineering"]},
        "bench/suites/paper.json": json.dumps(paper),
        **dict.fromkeys(["stencil.c", "old/stencil.c"], text_of(ROOT / "bench/examples/stencil.c")),
        **dict.fromkeys(["server.json", "check-01/node.json"], stored),
        **dict.fromkeys(["heart_scale", "heart_scale.t", "a9a", "a9a.t"], libsvm),
        **dict.fromkeys(
            ["slopes.csv", "new-slopes.csv"], f"site,rock,height,angle,status\n{table}"
        ),
        "A.csv": "2.5,1\n1,2.5\n",
        "scope.csv": "time,CH1,CH2\n0,5,1\n1,2,3\n",
        "record.knet": "1 5 2\n4 2 9\n",
        "model.mat": struct.pack("<5i2s4d", 0, 2, 2, 0, 2, b"B", 1, 2, 3, 4),
        "signal.txt.gz": gzip.compress(b"1\n3\n"),
        **dict.fromkeys(["signal.txt", "loads.txt"], "1\n3\n"),
        "stiffness.mtx": "%%MatrixMarket matrix coordinate real general\n2 2 2\n1 1 2\n2 2 3\n",
        **{
            f"{folder}/{name}": f"#!/bin/sh\ncat <<'END'\n{printed}\nEND\n"
            for folder in ["old", "build"]
            for name, printed in programs.items()
        },
        "bin/gpubench": BRIEFLY,
    }


@plain_build_only
@pytest.mark.parametrize("page", list(filter(script_of, PAGES)), ids=lambda page: page.name)
def test_the_commands_run(gpubench, page):
    script = script_of(page)
    if ".mat" in script and "HAVE_MATIO" not in (BUILD / "flags").read_text():
        pytest.skip("built without libmatio")
    for name, content in readers_files().items():
        path = gpubench.folder / name
        if f"gpubench new {name}" not in script:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
            path.chmod(0o755)
    env = {"REAL": gpubench.path, "STANDIN": BUILD / "tests/standin.so"}
    env["PATH"] = f"{gpubench.folder}/bin:{os.environ['PATH']}"
    line = ["bash", "-exo", "pipefail", "-c", script]
    done = subprocess.run(line, capture_output=True, check=False, **gpubench.settings(env))
    assert done.returncode == 0, done.stderr
