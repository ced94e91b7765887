import json
import shlex
import signal
import time
from pathlib import Path

import pytest
from made_up import case, not_ok, rivals, rounds, run, save, verdicts

CPU, GPU = "matmul/f32/500:cpu", "matmul/f32/500:gpu"
GOOD = run(case(checksum="aa", cpu=1.0, gpu=0.1))


def playing(program, side, runs):
    """A command that logs its turn and prints the next of `runs`."""
    for number, content in enumerate(runs, 1):
        save(program, f"{side}{number}", content)
    return f"echo {side} >>turns; cat {side}$(grep -c {side} turns)"


def gate(program, base, new, *words, code=0):
    (program.folder / "turns").unlink(missing_ok=True)
    commands = [
        each if isinstance(each, str) else playing(program, side, each)
        for side, each in (("base", base), ("new", new))
    ]
    words = ["--base", commands[0], "--new", commands[1], "--format", "json", *words]
    return program("gate", *words, code=code)


def turns(program):
    return (program.folder / "turns").read_text().split()


def taking(times):
    return [run(case(cpu=seconds)) for seconds in times]


def test_ten_pairs_run_in_an_order_that_the_seed_fixes(gpubench):
    def order(*words):
        assert verdicts(gate(gpubench, [GOOD] * 10, [GOOD] * 10, *words))[GPU] == "same"
        return tuple(turns(gpubench))

    found = order("--seed", 1)
    assert [sorted(found[i : i + 2]) for i in range(0, len(found), 2)] == [["base", "new"]] * 10
    assert order("--seed", 1) == found
    assert any(order() != found for _ in range(8))


def test_pairing_cancels_drift_and_trimming_ignores_two_spikes(gpubench):
    drift = [1, 1.5, 2, 3, 2, 1, 0.7, 1, 4, 2]
    spikes = [1, 1, 3, 1, 1, 1, 0.3, 1, 1, 1]
    noisy = [seconds * spike for seconds, spike in zip(drift, spikes, strict=True)]
    assert verdicts(gate(gpubench, taking(drift), taking(noisy))) == {CPU: "same"}
    done = gate(gpubench, taking(drift), taking(1.08 * each for each in noisy), code=1)
    (row,) = json.loads(done.stdout)["verdicts"]
    assert row["ratio"]["value"] == pytest.approx(1.08)
    assert row["base"] == {"seconds": 1.75, "rounds": drift}


def test_a_budget_stops_once_all_is_decided_and_goes_on_until_then(gpubench):
    done = json.loads(gate(gpubench, [GOOD] * 9, [GOOD] * 9, "--budget", 600).stdout)
    assert done["pairs"] == 6 and {row["verdict"] for row in done["verdicts"]} == {"same"}
    noisy = taking([1.10, 1.16, 1.04, 1.13, 1.07] * 12)
    done = json.loads(gate(gpubench, taking([1] * 60), noisy, "--budget", 600, code=1).stdout)
    assert done["pairs"] > 10 and len(turns(gpubench)) == 2 * done["pairs"]


def test_a_decided_timing_is_announced_and_only_its_faults_still_count(gpubench):
    wobble = [1.10, 1.16, 1.04, 1.13, 1.07] * 12

    def play(gpu_later, code):
        base = [run(case(cpu=1.0, gpu=0.1))] * 60
        new = [run(case(cpu=cpu, gpu=0.1)) for cpu in wobble[:6]]
        new += [run(case(cpu=cpu, **gpu_later)) for cpu in wobble[6:]]
        told = 'printf "%s|" "${GPUBENCH_DECIDED-unset}" >>told; ' + playing(gpubench, "new", new)
        return verdicts(gate(gpubench, base, told, "--budget", 600, code=code))

    assert play({}, 1) == {CPU: "regressed", GPU: "same"}
    told = (gpubench.folder / "told").read_text().split("|")
    assert told[:8] == ["unset"] + [""] * 5 + [GPU + "\n"] * 2
    assert play({"gpu": not_ok("wrong")}, 3)[GPU] == "wrong"


def test_a_run_leaves_out_what_a_gate_has_decided(standin):
    decided = "add/f32/2:cpu\nadd/f32/2:gpu\nadd/f32/3:gpu\nadd/f32/4:cpu-serial\n"
    words = ["add", "--sizes", "2,3,4", "--timings", "cpu,gpu", "--rounds", 2]
    found = standin.results(*words, env={"GPUBENCH_DECIDED": decided})
    timings = {each["size"]: list(each["timings"]) for each in found["cases"]}
    assert found["complete"] and timings == {"3": ["cpu"], "4": ["cpu", "gpu"]}


def test_a_spent_budget_leaves_the_verdict_open_but_not_below_pairs(gpubench):
    done = gate(gpubench, [GOOD] * 2, [GOOD] * 2, "--budget", 1e-6, "--strict", code=1)
    assert "too few pairs" in done.stdout
    gate(gpubench, [GOOD] * 7, [GOOD] * 7, "--budget", 1e-6, "--pairs", 7, "--strict")
    assert len(turns(gpubench)) == 14


def test_plain_commands_are_timed_and_must_succeed(gpubench):
    words = ["--wall", "--pairs", 2, "--threshold", 1e9]
    done = json.loads(gate(gpubench, "echo any text", "sleep 0.05", *words, "--keep", "k").stdout)
    assert done["unchecked"] and min(done["verdicts"][0]["new"]["rounds"]) >= 0.05
    assert "unchecked" in gpubench("report", "k/new-02.json").stdout
    assert "base command exited with 4" in gate(gpubench, "exit 4", "true", *words, code=3).stderr


def test_implementations_are_followed_by_name_whichever_leads(gpubench):
    base = [run(case(cpu=rivals(a=1, b=2, c=3)))] * 3
    new = [run(case(cpu=rivals(c=3, b=4, a=1)))] * 2
    new.append(run(case(cpu=rivals(a=1, b=4, c=not_ok("failed")))))
    found = verdicts(gate(gpubench, base, new, "--pairs", 3, code=3))
    assert [found[f"{CPU}/{name}"] for name in "abc"] == ["same", "regressed", "failed"]
    base = [run(case(gpu=rivals(a=1)))] * 3
    new = [base[0], run(case(gpu=not_ok("unavailable"))), base[0]]
    assert verdicts(gate(gpubench, base, new, "--pairs", 3, code=3)) == {f"{GPU}/a": "lost-gpu"}


@pytest.mark.parametrize(
    ("new", "words", "reason"),
    [("echo hello", [], "use --wall"), ("true", ["--threshold", "x"], "not a percentage")],
)
def test_a_refusal_is_saved_with_its_reason(gpubench, new, words, reason):
    gate(gpubench, [GOOD], new, *words, "-o", "gate.json", "-o", "gate.txt", code=2)
    saved = json.loads((gpubench.folder / "gate.json").read_text())
    assert saved["outcome"] == "refused" and reason in saved["failure"]
    assert "Refused:" in (gpubench.folder / "gate.txt").read_text()


def test_a_command_with_rounds_counts_once(gpubench):
    runs = [run(case(cpu=rounds(1.0, 2.0, 3.0)))] * 2
    done = gate(gpubench, runs, runs, "--pairs", 2)
    assert json.loads(done.stdout)["verdicts"][0]["new"]["rounds"] == [2, 2]


@pytest.mark.parametrize("pair", [0, 1, 2])
@pytest.mark.parametrize(
    ("timings", "verdict"),
    [
        ({}, "missing"),
        ({"gpu": not_ok("wrong")}, "wrong"),
        ({"gpu": not_ok("failed")}, "failed"),
        ({"gpu": not_ok("unavailable")}, "lost-gpu"),
    ],
)
def test_a_fault_in_any_one_process_counts(gpubench, pair, timings, verdict):
    new = [GOOD] * 3
    new[pair] = run(case(cpu=1.0, **timings))
    done = gate(gpubench, [GOOD] * 3, new, "--pairs", 3, code=3)
    assert verdicts(done) == {CPU: "same", GPU: verdict}


def test_a_case_that_turns_up_late_and_wrong_counts(gpubench):
    late = run(*GOOD["cases"], case("fft/f32/8", cpu=not_ok("wrong")))
    done = gate(gpubench, [GOOD] * 2, [GOOD, late], "--pairs", 2, code=3)
    assert verdicts(done)["fft/f32/8:cpu"] == "wrong"


@pytest.mark.parametrize("status", ["failed", "unavailable", "skipped"])
def test_a_base_that_falters_leaves_the_timing_inconclusive(gpubench, status):
    base = [GOOD, run(case(cpu=1.0, gpu=not_ok(status)))]
    done = gate(gpubench, base, [GOOD] * 2, "--pairs", 2, "--strict", code=1)
    assert verdicts(done) == {CPU: "same", GPU: "inconclusive"}


@pytest.mark.parametrize(
    "other", [run(case(checksum="bb", cpu=1.0, gpu=0.1)), run(*GOOD["cases"], gpu="Other")]
)
def test_unlike_runs_are_refused_as_soon_as_they_show(gpubench, other):
    assert "--allow-different" in gate(gpubench, [GOOD], [other], code=2).stderr
    assert len(turns(gpubench)) == 2
    gate(gpubench, [GOOD] * 2, [GOOD, other], code=2)
    gate(gpubench, [GOOD] * 2, [other] * 2, "--pairs", 2, "--allow-different", "hardware,data")


@pytest.mark.parametrize(
    ("command", "code", "message"),
    [
        ("echo 'size  CPU  GPU'", 2, "add --format json"),
        ("true", 2, "printed nothing"),
        ("head -c 40 good", 2, "truncated"),
        ("cat good good", 2, "text follows"),
        ("./no-such-program", 3, "exited with 127"),
        ("kill -SEGV $$", 3, "exited with 139"),
        ("cat good; exit 3", 3, "exited with 3"),
    ],
)
def test_commands_that_give_no_clean_result(gpubench, command, code, message):
    save(gpubench, "good", GOOD)
    error = gate(gpubench, "cat good", command, code=code).stderr
    assert message in error and "the new command" in error


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def has_ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()[0] == "Z"
    except (FileNotFoundError, ProcessLookupError):
        return True


HANGS = "sleep 600 & echo $! >pid.new; mv pid.new pid; wait"


def test_a_hang_is_ended_and_reported(gpubench):
    done = gate(gpubench, HANGS, HANGS, "--timeout", 1, "--output", "gate.md", code=3)
    assert json.loads(done.stdout)["outcome"] == "failed"
    assert "time limit of 1 s" in (gpubench.folder / "gate.md").read_text()
    wait_until(lambda: has_ended(int((gpubench.folder / "pid").read_text())))


def test_an_interrupt_ends_the_running_command(gpubench):
    with gpubench.start("gate", "--base", HANGS, "--new", HANGS) as running:
        wait_until((gpubench.folder / "pid").exists)
        running.send_signal(signal.SIGINT)
        assert running.wait(60) == 130
    wait_until(lambda: has_ended(int((gpubench.folder / "pid").read_text())))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--base", "touch ran"], "--new"),
        (["--base", "touch", "ran", "--new", "touch ran"], "in quotes"),
        (["--base", "touch ran", "--new", "touch ran", "--pairs", 1], "at least 2"),
        (["--base", "touch ran", "--new", "touch ran", "--threshold", "x"], "percentage"),
        (["--base", "touch ran", "--new", "touch ran", "--output", "/dev/null/x.md"], "x.md"),
        (["--base", "touch ran", "--new", "touch ran", "--keep", "/dev/null/x"], "/dev/null"),
    ],
)
def test_bad_usage_is_refused_before_any_command_runs(gpubench, words, message):
    assert message in gpubench("gate", *words, code=2).stderr
    assert not (gpubench.folder / "ran").exists()


def real_command(program):
    words = "matmul --sizes 32 --threads 1 --repeats 3 --max-time 0.01 --format json"
    return f"{shlex.quote(str(program.path))} {words}"


def test_real_runs_are_judged_and_kept(standin):
    command = real_command(standin)
    words = ["--pairs", 2, "--threshold", 1e6, "--keep", "kept"]
    (row, *others) = json.loads(gate(standin, command, command, *words).stdout)["verdicts"]
    assert [each["timing"] for each in others] == ["gpu", "gpu-plain", "gpu-resident"]
    kept = [json.loads(path.read_text()) for path in sorted(standin.folder.glob("kept/new-*"))]
    assert [each["cases"][0]["timings"]["cpu"]["seconds"] for each in kept] == row["new"]["rounds"]


def test_a_real_run_that_loses_its_gpu_or_changes_its_seed(standin):
    command = real_command(standin)
    done = gate(standin, command, f"GPUBENCH_PLUGIN=./gone.so {command}", "--pairs", 2, code=3)
    assert verdicts(done)["matmul/f32/32:gpu"] == "lost-gpu"
    assert "input data" in gate(standin, command, f"{command} --seed 2", code=2).stderr
