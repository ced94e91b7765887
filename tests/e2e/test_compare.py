import json

import pytest
from made_up import case, not_ok, rivals, rounds, run, save, timing, verdicts

CPU, GPU = "matmul/f32/500:cpu", "matmul/f32/500:gpu"
BASE = run(case(cpu=1.0, gpu=0.1))
STEADY = [1.0, 1.004, 0.997, 1.002, 0.995, 1.001, 0.999, 1.003, 0.998, 1.0]
NOISY = [1.0, 1.2, 0.85, 1.1, 0.9]


@pytest.fixture
def compare(gpubench):
    def call(old, new, *words, code=0, style="json"):
        files = save(gpubench, "old.json", old), save(gpubench, "new.json", new)
        return gpubench("compare", *files, "--format", style, *words, code=code)

    return call


def scaled(medians, factor):
    return run(case(cpu=rounds(*(factor * each for each in medians))))


@pytest.mark.parametrize(
    ("factor", "verdict", "code"),
    [(1, "same", 0), (1.04, "same", 0), (1.05, "inconclusive", 0), (1.07, "regressed", 1),
     (0.93, "improved", 0)],
)  # fmt: skip
def test_rounds_are_judged_against_five_percent(compare, factor, verdict, code):
    done = compare(scaled(STEADY, 1), scaled(STEADY, factor), code=code)
    assert verdicts(done) == {CPU: verdict}
    assert json.loads(done.stdout)["verdicts"][0]["ratio"]["value"] == pytest.approx(factor)
    assert json.loads(done.stdout)["notes"] == []


def test_noise_between_processes_outweighs_tight_intervals_within_them(compare):
    old = scaled(NOISY, 1)
    assert verdicts(compare(old, scaled(NOISY, 1.2))) == {CPU: "inconclusive"}
    compare(old, scaled(NOISY, 1.2), "--strict", code=1)
    assert "smallest slowdown" in compare(old, old, style="table").stdout


def test_the_smallest_visible_slowdown_is_just_that(compare):
    old = scaled(NOISY, 1)
    edge = 1 + json.loads(compare(old, old).stdout)["verdicts"][0]["detectable"]
    compare(old, scaled(NOISY, edge * 0.999), code=0)
    compare(old, scaled(NOISY, edge * 1.001), code=1)


def test_more_cases_widen_each_interval(compare):
    def high(count):
        both = run(*(case(f"fft/f32/{n}", cpu=rounds(*NOISY)) for n in range(1, count + 1)))
        return json.loads(compare(both, both).stdout)["verdicts"][0]["ratio"]["high"]

    assert high(10) > high(1) * 1.1


def test_one_round_gets_a_stated_margin(compare):
    slower = run(case(cpu=1.1, gpu=0.1))
    assert verdicts(compare(BASE, slower)) == {CPU: "same", GPU: "same"}
    text = " ".join(compare(BASE, slower, style="table").stdout.split())
    assert "margin of 10%" in text and "--rounds" in text and "15%" in text
    compare(BASE, slower, "--margin", "2%", code=1)
    compare(BASE, run(case(cpu=1.2, gpu=0.1)), code=1)
    compare(scaled(STEADY, 1), slower, code=0)


@pytest.mark.parametrize(("samples", "code"), [([1, 1.01, 0.99], 1), ([1], 0)])
def test_too_few_samples_for_an_interval(compare, samples, code):
    def file(factor):
        times = [factor * each for each in samples]
        return run(case(cpu=timing(factor, low=None, high=None, samples=times)))

    assert (
        verdicts(compare(file(1), file(2), code=code))[CPU] == ["inconclusive", "regressed"][code]
    )


@pytest.mark.parametrize(
    ("new", "verdict"),
    [
        (run(case(cpu=2.0)), "missing"),
        (run(), "missing"),
        (run(case(cpu=1.0, gpu=not_ok("skipped"))), "missing"),
        (run(case(cpu=2.0, gpu=not_ok("wrong"))), "wrong"),
        (run(case(cpu=1.0, gpu=not_ok("failed"))), "failed"),
        (run(case(cpu=1.0, gpu=not_ok("unavailable")), gpu=None), "lost-gpu"),
    ],
)
def test_a_fault_exits_3_and_outranks_a_regression(compare, new, verdict):
    assert verdicts(compare(BASE, new, code=3))[GPU] == verdict
    if verdict != "missing":
        assert "planted" in compare(BASE, new, "--timings", "cpu", code=3, style="table").stdout


def test_an_unfinished_run_or_a_broken_new_case_fails(compare):
    assert "did not finish" in compare(BASE, {**BASE, "complete": False}, code=3).stderr
    compare(BASE, run(*BASE["cases"], case("fft/f32/8", cpu=not_ok("wrong"))), code=3)


def test_new_cases_and_a_broken_base_do_not_fail(compare):
    new = run(*BASE["cases"], case("fft/f32/8", cpu=1.0))
    old = run(case(cpu=1.0, gpu=not_ok("wrong")))
    assert verdicts(compare(old, new)) == {CPU: "same", GPU: "inconclusive", "fft/f32/8:cpu": "new"}
    compare(BASE, new, "--strict")


OPTIONAL_WRONG = {**not_ok("wrong"), "optional": True}


@pytest.mark.parametrize(
    ("old", "new", "expected", "code"),
    [
        (rivals(a=1, b=5), rivals(b=7, a=1), {"/a": "same", "/b": "regressed"}, 1),
        (rivals(a=1, b=5), rivals(a=1), {"": "same", "/a": "same", "/b": "missing"}, 3),
        (rivals(a=2), rivals(a=3, b=1), {"": "improved", "/a": "regressed", "/b": "new"}, 1),
        (1, rivals(a=1, b=5), {"": "same"}, 0),
        (1, rivals(a=2, b=5), {"": "regressed"}, 1),
        (rivals(a=1, b=5), 1, {"": "same"}, 0),
        (1, rivals(a=1, b=not_ok("wrong")), {"": "same", "/b": "wrong"}, 3),
        (1, rivals(a=1, b=OPTIONAL_WRONG), {"": "same"}, 0),
        (rivals(a=1, b=5), rivals(a=1, b=OPTIONAL_WRONG),
         {"": "same", "/a": "same", "/b": "wrong"}, 3),
        (rivals(a=1, b=5), not_ok("unavailable"), {"": "lost-gpu"}, 3),
    ],
)  # fmt: skip
def test_implementations_are_matched_by_name(compare, old, new, expected, code):
    found = verdicts(compare(run(case(gpu=old)), run(case(gpu=new)), code=code))
    assert found == {GPU + name: verdict for name, verdict in expected.items()}


def test_an_unheard_of_timing_and_its_implementations_can_be_chosen(compare):
    old, new = (run(case(cpu=1.0, npu=rivals(a=1, b=seconds))) for seconds in (2, 3))
    assert "npu/b" in compare(old, new, "--timings", "NPU", code=1, style="table").stdout
    compare(old, new, "--timings", "cpu, gpu")
    compare(old, new, "--threshold", "*:npu/b=60")
    compare(old, new, "--threshold", "*:npu/a=60", code=1)


def test_comparing_nothing_is_no_pass(compare):
    both = run(case(cpu=1.0, gpu=not_ok("unavailable")), gpu=None)
    assert "Neither run had a GPU" in compare(both, both).stdout
    assert "nothing to compare" in compare(both, both, "--timings", "gpu", code=2).stderr
    compare(run(), run(), code=2)


@pytest.mark.parametrize(
    ("words", "regressed"),
    [
        ([], {"a:cpu", "a:gpu", "b:cpu"}),
        (["--timings", "gpu"], {"a:gpu"}),
        (["--threshold", "50%"], set()),
        (["--threshold", "fft=50"], {"a:cpu", "a:gpu"}),
        (["--threshold", "*batch=8=50"], {"a:cpu", "a:gpu"}),
        (["--threshold", "MATMUL/*:gpu=50"], {"a:cpu", "b:cpu"}),
        (["--threshold", "*:cpu=5", "--threshold", "50"], {"a:cpu", "b:cpu"}),
        (["--threshold", "*=50", "--threshold", "fft/f32=5"], {"b:cpu"}),
    ],
)
def test_timings_and_thresholds_by_pattern(compare, words, regressed):
    a, b = "matmul/f32/500", "fft/f32/64/batch=8"
    old, new = (run(case(a, cpu=t, gpu=t), case(b, cpu=t)) for t in (1.0, 1.3))
    found = verdicts(compare(old, new, *words, code=int(bool(regressed))))
    names = {name for name, verdict in found.items() if verdict == "regressed"}
    assert {name.replace(a, "a").replace(b, "b") for name in names} == regressed


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--threshold", "0.05"], "write 5% or 0.05%"),
        (["--threshold", "-5"], "not a percentage"),
        (["--threshold", "nan"], "not a percentage"),
        (["--threshold", "=5"], "pattern"),
        (["--threshold", "matmull=5"], "matches nothing"),
        (["--threshold", "*:gup=5"], "matches nothing"),
        (["--timings", "cpu,gup"], "'gup'"),
        (["--margin", "wide", "-o", "old.json"], "--margin"),
        (["--margin", "wide"], "--margin"),
        (["third.json"], "two result files"),
        (["--output", "./old.json"], "would replace"),
        (["--output", "summary"], ".md"),
        (["--output", "old.json/x.md"], "x.md"),
    ],
)
def test_bad_usage(compare, gpubench, words, message):
    assert message in compare(BASE, BASE, *words, code=2).stderr
    assert json.loads((gpubench.folder / "old.json").read_text()) == BASE


@pytest.mark.parametrize("fact", [{"cpu": "Other"}, {"gpu": "Other"}, {"usable_cores": 4}])
def test_other_hardware_must_be_allowed(compare, fact):
    old, new = (run(*BASE["cases"], **{"usable_cores": 2, **each}) for each in ({}, fact))
    assert "--allow-different hardware" in compare(old, new, code=2).stderr
    compare(old, new, "--allow-different", "data", code=2)
    changes = json.loads(compare(old, new, "--allow-different", "hardware").stdout)["changes"]
    assert [each["name"] for each in changes] == list(fact)


def test_other_data_must_be_allowed(compare):
    old, new = (run(case(checksum=checksum, cpu=1.0)) for checksum in ("aa", "bb"))
    assert "--allow-different data" in compare(old, new, code=2).stderr
    assert "differs" in compare(old, new, "--allow-different", "data").stdout


def test_likely_causes_are_listed(compare):
    weak = {"code": "blas-kernel", "message": "a weak kernel"}
    old = run(*BASE["cases"], driver="550.1", fftw="3.3.10", date="Monday")
    new = run(*BASE["cases"], driver="580.2", fftw="3.3.10", date="Friday", warnings=[weak])
    text = compare(old, new, style="table").stdout
    assert "driver: 550.1 → 580.2" in text and "a weak kernel" in text
    assert "fftw" not in text and "Friday" not in text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (json.dumps(BASE)[:-9], "truncated"),
        ('{"benchmarks": []}', "not a gpubench result file"),
        (json.dumps({**BASE, "schema": 2}), "newer"),
    ],
)
def test_unreadable_files(compare, text, message):
    error = compare(BASE, text, code=2).stderr
    assert message in error and "new.json" in error


def test_saved_markdown_keeps_names_as_text(compare, gpubench):
    name = "fft/f32/8/input=a|b<img>.txt"
    old, new = (run(case(name, cpu=seconds)) for seconds in (1.0, 2.0))
    done = compare(old, new, "--output", "v.md", "--output", "v.json", code=1)
    assert (gpubench.folder / "v.json").read_text() == done.stdout
    page = (gpubench.folder / "v.md").read_text()
    assert "**regressed**" in page and "+100%" in page
    assert "a|b" not in page and "<img>" not in page
