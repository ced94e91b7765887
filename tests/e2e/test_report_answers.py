"""The sentences under a table, and the verdicts on the paper's conclusions."""

import pytest
from made_up import not_ok
from result_files import PAPER_SIZES, case, every_timing, paper, prose, result, timing


@pytest.mark.parametrize(
    ("speedups", "answer"),
    [
        ([2, 4, 3], "wins at every size, by up to 4.00× (at 20)."),
        ([0.5, 2, 4], "wins from size 20 up, by up to 4.00× (at 30)."),
        ([0.5, 1.001, 4], "wins only at size 30, by 4.00×."),
        ([2, 0.5, 4], "wins only at 10 and 30, by up to 4.00× (at 30)."),
        ([2, 0.5, 0.4], "wins only at 10, by 2.00×."),
        ([0.2, 0.5, 0.4], "never wins (at best 0.500×, at 20)."),
        ([0.5, 1.001], "never clearly wins"),
        ([0.5], "loses to the CPU (0.500× at size 10)."),
        ([1.001], "is level with the CPU"),
        ([2, 4, None], "wins at every size with a result"),
        ([0.5, 2, 4, None], "wins only at 20 and 30"),
    ],
)
def test_where_the_gpu_wins(gpubench, speedups, answer):
    cases = [
        case("matmul", 10 * size, cpu=1, gpu=1 / speedup if speedup else not_ok("failed", "full"))
        for size, speedup in enumerate(speedups, 1)
    ]
    assert f"End to end, the GPU {answer}" in prose(gpubench, result(cases[::-1]))


def test_the_limiting_phase_and_the_start_up(gpubench):
    text = prose(gpubench, result([case("matmul", 10, **every_timing(0.1, 0.01))]))
    assert "takes 50% of the GPU's time" in text
    assert "with set-up in each call the longest phase is upload (50%)" in text
    # After five calls the GPU has taken 0.54 s and the CPU 0.5 s; after six, 0.55 s and 0.6 s.
    assert "is repaid after 6 calls" in text


def test_a_gpu_that_loses_repays_an_upload_but_not_its_start_up(gpubench):
    timings = {**every_timing(0.001, 0.0045), "gpu_resident": 0.0001}
    text = prose(gpubench, result([case("fft", 10, **timings)]))
    assert "is never repaid" in text
    assert "upload and download is repaid after 5 calls on resident data" in text


def verdicts(gpubench, content):
    text = prose(gpubench, content)
    return [text.split(f"- ({letter})")[1].split(": ")[1].split(".")[0] for letter in "abc"]


def test_all_three_conclusions_can_hold(gpubench):
    def timings(workload, row):
        growth = 2 if "svm" in workload else 4
        return {"cpu": growth**row, "gpu": 2 + row / 10, "gpu_resident": 0.1}

    assert verdicts(gpubench, paper(timings)) == ["holds here"] * 3


def test_all_three_conclusions_can_fail(gpubench):
    def timings(workload, row):
        growth = 2 if "svm" in workload else 4
        return {"cpu": 2 + row / 10, "gpu": growth**row, "gpu_resident": 0.1}

    assert verdicts(gpubench, paper(timings)) == ["does not hold here"] * 3


def test_a_conclusion_names_its_exceptions_and_shows_its_figures(gpubench):
    def timings(workload, row):
        size = PAPER_SIZES[workload][row]
        gpu = size * (2e-6 if workload == "fft" else 1e-7) + 9e-4
        phases = {"upload": 2, "compute": 1, "download": 1}
        return {"cpu": size * 1e-6, "gpu": gpu, "gpu_plain": timing(4, phases=phases)}

    text = prose(gpubench, paper(timings))
    assert (
        "holds in part. For matmul, svm-train and svm-predict, it does. For fft, it does not."
        in text
    )
    # 1000 is a tie, and (5000 / 1400) / (500 / 950) is 6.8.
    assert "matmul 3000 75% 6.8 37.95 1.0 ms 100 µs" in text


def test_too_little_data_gives_no_verdict(gpubench):
    content = result([case("matmul", 800, cpu=1, gpu=0.5)], suite="paper", complete=False)
    assert verdicts(gpubench, content) == ["cannot be tested with this run"] * 3
