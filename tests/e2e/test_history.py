import json
import random
import re
import subprocess
from datetime import date, timedelta
from urllib.parse import unquote
from xml.etree import ElementTree

import jsonschema
import pytest
from conftest import ROOT
from made_up import case, not_ok, rivals, run, save, timing

SCHEMA = json.loads((ROOT / "docs" / "schemas" / "history.schema.json").read_text())


def record(program, count, describe):
    """Saves nightly runs, whose names are not in their order. `describe` gives a night's time,
    or its timing, and its facts."""
    (program.folder / "runs").mkdir(exist_ok=True)
    noise = random.Random(1)
    for night in range(count):
        taken, facts = describe(night)
        if not isinstance(taken, dict):
            taken = timing(taken * noise.gauss(1, 0.01), samples=[1e-3, 2.5])
        day = f"{date(2026, 1, 1) + timedelta(night)}T03:00:00Z"
        facts = {"host": "lab", "revision": f"r{night}", "date": day, **facts}
        save(program, f"runs/{count - night}.json", run(case(gpu=taken), **facts))


def follow(program, *words, code=0):
    found = json.loads(program("history", "runs", "--format", "json", *words, code=code).stdout)
    jsonschema.validate(found, SCHEMA)
    return found


def test_a_step_is_named_with_what_changed_beside_it(gpubench):
    def night(n):
        facts = {"driver": "580" if n >= 12 else "550", "fftw": "new" if n >= 5 else "old"}
        return (3 if n == 4 else 1.2 if n >= 12 else 1), facts

    record(gpubench, 24, night)
    (change,) = follow(gpubench)["changes"]
    assert (change["previous_revision"], change["revision"]) == ("r11", "r12")
    assert 1.15 < change["ratio"]["low"] < 1.2 < change["ratio"]["high"] < 1.25
    assert change["also_changed"] == [{"name": "driver", "base": "550", "new": "580"}]
    assert "r12 too: driver: 550 → 580" in gpubench("history", "runs").stdout
    assert follow(gpubench, "--threshold", "matmul:gpu=30")["changes"] == []
    follow(gpubench, "--fail-recent", 12, code=1)
    follow(gpubench, "--fail-recent", 11)


def test_a_slowdown_that_was_undone_raises_no_alarm(gpubench):
    record(gpubench, 24, lambda n: (1.3 if 10 <= n < 18 else 1, {}))
    found = follow(gpubench, "--fail-recent", 20)
    assert [change["revision"] for change in found["changes"]] == ["r10", "r18"]


@pytest.mark.parametrize(
    ("facts", "lines", "said"),
    [
        (lambda n: {"host": f"node{n % 2}"}, 2, ""),
        (lambda n: {"host": f"node{n // 8}"}, 2, ""),
        (lambda n: {"gpu": f"card{n % 2}"}, 2, "card1"),
        (lambda n: {"cpu": f"chip{n // 8}"}, 2, "hardware of lab changed at r8"),
        (lambda n: {"gpu": f"card{n // 8}"}, 1, "r8 too: gpu: card0 → card1"),
        (lambda n: {"host": f"runner{n}"}, 1, "throw-away"),
        (lambda n: {"host": f"runner{n % 3}", "name": "pool"}, 1, "pool"),
    ],
)
def test_different_machines_get_lines_of_their_own(gpubench, facts, lines, said):
    record(
        gpubench, 16, lambda n: (1 if facts(n) == facts(0) or "host" in facts(n) else 2, facts(n))
    )
    found = follow(gpubench)
    assert len({line["machine"] for line in found["lines"]}) == len(found["lines"]) == lines
    assert lines == 1 or found["changes"] == []
    assert said in " ".join(gpubench("history", "runs").stdout.split())


def test_a_fast_implementation_hides_no_step_in_another(gpubench):
    def night(n):
        return not_ok("failed") if n == 2 else rivals(fast=1, slow=5 if n < 8 else 6), {}

    record(gpubench, 16, night)
    assert [(c["implementation"], c["run"]) for c in follow(gpubench)["changes"]] == [("slow", 8)]


def test_damaged_files_are_named_and_skipped_and_none_is_overwritten(gpubench):
    record(gpubench, 3, lambda _: (1, {}))
    whole = (gpubench.folder / "runs/1.json").read_text()
    save(gpubench, "runs/cut.json", whole[: whole.index("2.5")])
    save(gpubench, "runs/notes.txt", "passed over")
    for _ in range(2):
        found = follow(gpubench, "--output", "runs/history.json")
        assert [each["file"] for each in found["skipped"]] == ["runs/cut.json"]
    assert "runs/cut.json" in gpubench("history", "runs/cut.json", code=2).stderr
    gpubench("history", "runs", "--output", "runs/1.json", code=2)
    assert (gpubench.folder / "runs/1.json").read_text() == whole
    assert "nowhere" in gpubench("history", "runs", "nowhere", code=2).stderr


def test_the_page_marks_the_step_and_keeps_names_as_text(gpubench):
    record(gpubench, 16, lambda n: (1 if n < 8 else 2, {"revision": f"<b>|{n}"}))
    gpubench("history", "runs", "-o", "h.html", "-o", "h.md")
    page = (gpubench.folder / "h.html").read_text()
    (drawing,) = re.findall('src="data:image/svg\\+xml,([^"]*)"', page)
    svg = ElementTree.fromstring(unquote(drawing))
    assert len(svg.findall("*[@class='step']")) == 1 and "at <b>|8" in "".join(svg.itertext())
    assert "<b>" not in page + (gpubench.folder / "h.md").read_text()


def test_a_run_records_the_revision_of_the_users_repository(gpubench):
    def revision(*words):
        env = {"GIT_CEILING_DIRECTORIES": gpubench.folder.parent}
        words = ["add", "--sizes", 1, "--timings", "cpu", "--repeats", 1, *words]
        return gpubench.results(*words, env=env)["machine"].get("revision")

    assert revision() is None
    assert revision("--revision", "v2 beta") == "v2 beta"
    script = "git init -q; touch a; git add a; git -c user.name=t -c user.email=t@t commit -qm a; "
    script += "echo changed >a; git rev-parse HEAD"
    head = subprocess.check_output(script, shell=True, cwd=gpubench.folder, text=True)
    assert revision() == f"{head.strip()}-dirty"
