"""Interrupts, faults and full disks leave a valid file, and --resume finishes it."""

import json
import os
import resource
import shlex
import signal
import subprocess
import time

import pytest
from result_files import save, whole_paper

RUN = ["add", "--sizes", "4,5,20,6", "--max-time", 0.01, "--output", "r.json"]
AT_THIRD_CASE = {"STANDIN_ABOVE": 100}


def stored(program):
    return json.loads((program.folder / "r.json").read_text())


def wait_for_cases(program, count):
    deadline = time.monotonic() + 120
    while not (program.folder / "r.json").exists() or len(stored(program)["cases"]) < count:
        assert time.monotonic() < deadline
        time.sleep(0.01)


def assert_resumes(program, kept):
    assert not stored(program)["complete"]
    before = stored(program)["cases"][:kept]
    program(*RUN, "--resume")
    run = stored(program)
    assert run["complete"] and run["cases"][:kept] == before
    assert [case["size"] for case in run["cases"]] == ["4", "5", "20", "6"]
    assert {t["status"] for case in run["cases"] for t in case["timings"].values()} == {"ok"}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_inside_a_call_keeps_the_finished_cases(standin, number):
    process = standin.start(
        *RUN, "--format", "json", env={"STANDIN_FAULT": "hang", **AT_THIRD_CASE}
    )
    wait_for_cases(standin, 2)
    process.send_signal(number)
    printed, _ = process.communicate(timeout=120)
    if number != signal.SIGKILL:
        assert process.returncode == 128 + number
        assert json.loads(printed)["cases"] == stored(standin)["cases"]
    assert sorted(os.listdir(standin.folder)) == ["data", "r.json"]
    assert_resumes(standin, 2)


def test_a_gpu_fault_keeps_the_other_cases(standin):
    done = standin(*RUN, code=3, env={"STANDIN_FAULT": "fail", **AT_THIRD_CASE})
    assert "add/f32/20: gpu failed" in done.stderr
    assert stored(standin)["cases"][2]["timings"]["cpu"]["status"] == "ok"
    assert_resumes(standin, 2)


def test_a_write_that_fails_leaves_the_last_whole_file(standin):
    standin("gen", "add", "--sizes", "4,5,20,6")

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (12000, 12000))

    done = standin(*RUN, "--repeats", 1, "--format", "json", code=3, preexec_fn=limit)
    assert "r.json" in done.stderr and len(json.loads(done.stdout)["cases"]) == 4
    assert_resumes(standin, len(stored(standin)["cases"]))


def test_a_disk_that_fills_up(standin):
    (standin.folder / "disk").mkdir()
    mount = ["unshare", "-rm", "sh", "-c"]
    script = "mount -t tmpfs -o size=12k none disk"
    if subprocess.run([*mount, script], cwd=standin.folder, check=False).returncode:
        pytest.skip("cannot mount a small file system here")
    line = shlex.join(standin.line([*RUN[:-1], "disk/r.json", "--repeats", 1]))
    script += f" && {line}; code=$?; cp disk/r.json .; exit $code"
    done = subprocess.run(
        [*mount, script], capture_output=True, check=False, **standin.settings({})
    )
    assert done.returncode == 3 and "No space left" in done.stderr
    assert_resumes(standin, len(stored(standin)["cases"]))


@pytest.mark.parametrize(
    "more, env, code",
    [
        (["--sizes", "4,2000000"], {}, 2),
        (["--data", "r.json/data"], {}, 2),
        (["--output", "missing/r.csv"], {}, 2),
        (["--output", "r.xyz"], {}, 2),
        (["--require-gpu"], {"STANDIN_ERROR": 100}, 3),
        (["--timings", "gpu"], {"STANDIN_FAULT": "fail"}, 3),
        (["--resume", "--seed", 2], {}, 2),
        (["--resume"], {"STANDIN_NAME": "Another card"}, 2),
    ],
    ids=str,
)
def test_a_run_that_fails_at_its_start_spares_the_earlier_file(standin, more, env, code):
    standin(*RUN, "--sizes", 4)
    before = stored(standin)
    standin(*RUN, *more, code=code, env=env)
    assert stored(standin) == before


@pytest.mark.parametrize(
    "words, name, content",
    [
        (["add", "--input"], "a.csv", "1,2\n3,4\n"),
        (["run"], "suite.json", '{"runs": [{"workload": "add", "sizes": 2}]}'),
    ],
)
def test_an_output_does_not_replace_what_the_run_reads(gpubench, words, name, content):
    (gpubench.folder / name).write_text(content)
    assert "would replace" in gpubench(*words, name, "--output", f"./{name}", code=2).stderr
    assert (gpubench.folder / name).read_text() == content


@pytest.mark.parametrize(
    "name, line",
    [
        ("results.csv", "svm-train --input results.csv --out ."),
        ("add-f64.csv", "add --input add-f64.csv --precision f32,f64 --out new/.."),
        ("add-f32-times.dat", "add --input link --out ."),
        ("table2.csv", "report paper.json table2.csv --out ."),
        ("figure3.png", "report paper.json hard --out ."),
        ("a.csv", "add --input - --output a.csv"),
        ("a.mat", "train a.mat:X link"),
        ("a.txt", "predict a.txt model hard"),
        ("a.json", "gate --base cat<a.json --new true -o a.json"),
        ("data/matrix-a-2x2-seed1.txt", "add --sizes 2 --output data/matrix-a-2x2-seed1.txt"),
    ],
)
def test_no_file_that_is_read_is_written(gpubench, name, line):
    paper = json.dumps(whole_paper())
    content = paper if line.startswith("report") else "1,2\n3,4\n"
    path = gpubench.folder / name
    path.parent.mkdir(exist_ok=True)
    path.write_text(content)
    (gpubench.folder / "paper.json").write_text(paper)
    (gpubench.folder / "link").symlink_to(name)
    os.link(path, gpubench.folder / "hard")
    before = sorted(gpubench.folder.rglob("*"))
    with path.open() as given:
        assert "would replace" in gpubench(*line.split(), stdin=given, code=2).stderr
    assert path.read_text() == content and sorted(gpubench.folder.rglob("*")) == before


def test_standard_output_is_not_appended_to_an_input(gpubench):
    path = gpubench.folder / save(gpubench, whole_paper())
    with path.open("a") as same:
        assert "would replace" in gpubench("report", path, stdout=same, code=2).stderr


def test_an_input_may_lie_in_the_folder_under_another_name(gpubench):
    (gpubench.folder / "add-f64.csv").write_text("1,2\n3,4\n")
    gpubench("add", "--input", "add-f64.csv", "--repeats", 1, "--out", ".", env={"PATH": ""})
    gpubench("report", "results.json", "--out", ".", env={"PATH": ""})


def test_resume_adds_missing_rounds_and_starts_without_a_file(standin):
    standin(*RUN, "--sizes", 4, "--resume")
    first = stored(standin)["cases"][0]["timings"]["gpu"]["seconds"]
    standin(*RUN, "--sizes", 4, "--resume", "--rounds", 2)
    rounds = stored(standin)["cases"][0]["timings"]["gpu"]["rounds"]
    assert len(rounds) == 2 and rounds[0] == first
    assert "--output" in standin("add", "--resume", code=2).stderr


def test_a_failed_write_to_standard_output_is_an_error(gpubench):
    with open("/dev/full", "w") as full:
        assert "standard output" in gpubench("--help", stdout=full, code=3).stderr
    gpubench("--help", code=3, preexec_fn=lambda: os.close(1))


def test_a_closed_pipe_ends_a_report_quietly(gpubench):
    reader, writer = os.pipe()
    os.close(reader)
    assert "standard output" not in gpubench(*RUN, stdout=writer).stderr
    assert stored(gpubench)["complete"]
    assert gpubench("report", "r.json", "--format", "json", stdout=writer).stderr == ""
    os.close(writer)
