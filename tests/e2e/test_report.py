"""gpubench report: the tables, and the command itself."""

import csv
import io
import json
import random
import re
import subprocess
import sys

import pytest
from conftest import ROOT
from made_up import not_ok
from result_files import (
    PAPER_SIZES,
    case,
    every_timing,
    fastest_of,
    paper,
    prose,
    rendered,
    result,
    save,
    timing,
    whole_paper,
)


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_the_main_table_comes_first_and_every_timing_follows(gpubench):
    text = prose(gpubench, result([case("matmul", 5000, **every_timing(0.0824, 0.008))]))
    main, details = text.split("in detail")
    assert "5000 82.4 ms ±1% 8.00 ms ±1% 10.3× ±2% 20.6× ±2% 2e-7" in main
    for shown in ["5000 12 16.0 ms", "6.00 ms", "4.00 ms", "500 ms", "GFLOP/s", "3030 30500"]:
        assert shown in details
    assert re.search("allocate upload compute download .* 2.0 ms 8.0 ms 4.0 ms 2.0 ms", details)


def test_the_paper_fits_a_terminal(gpubench):
    lines = rendered(gpubench, whole_paper()).splitlines()
    assert max(map(len, lines)) <= 104
    assert not [line for line in lines if line.endswith(" ")]


def test_the_paper_has_five_tables_and_its_credit(gpubench):
    text = prose(gpubench, whole_paper())
    assert re.findall(r"Table (\d)\.", text) == list("12345")
    assert "137.844 s 6.156 s 22.39×" in text
    assert "doi:10.3969/j.issn.1001-3695.2010.06.041" in text
    assert text.count("the paper prints") == 1
    assert "prints a speedup of 11.78, but its own times give 0.453 ÷ 0.041 = 11.05" in text


def test_table_4_has_each_sides_accuracies(gpubench):
    def side(held_out):
        return timing(1, quality={"accuracy": held_out, "training_accuracy": held_out + 0.04})

    text = prose(gpubench, paper(lambda *_: {"cpu": side(0.95), "gpu": side(0.951)}))
    assert "2000 95.00% 95.10% 99.00% 99.10% 92.74% 92.83%" in text


def test_published_figures_stand_only_beside_the_papers_own_problems(gpubench):
    cases = [case("fft", 8192, parameters="batch=8", cpu=1), case("matmul", 500, "f64", cpu=1)]
    for content in [result(cases, suite="paper"), result([case("matmul", 500, cpu=1)])]:
        rows = rows_of(rendered(gpubench, content, "csv"))
        assert {row["published_speedup"] for row in rows} == {""}


def test_each_workload_and_precision_gets_a_table(gpubench):
    cases = [
        case("mine", "500x20x80", "tf32", cpu=1, gpu=0.5),
        case("mine", 64, parameters="batch=8", cpu=timing(1, gbytes_per_second=12.5)),
        case("mine", 64, cpu=1),
    ]
    text = prose(gpubench, result(cases))
    assert re.search("mine, TF32 .* 500x20x80 .* mine, single precision", text)
    assert re.search(r"GB/s .* 64 1.00 s .* 64 \(batch=8\) 1.00 s ±1% 12.5", text)


def test_no_gpu_is_explained_once_and_takes_no_columns(gpubench):
    absent = not_ok("unavailable", "no driver is installed")
    content = paper(lambda *_: {"cpu": 1, "gpu": absent, "gpu_resident": absent})
    content["machine"]["gpu"] = None
    text = prose(gpubench, content)
    assert text.count("no driver is installed") == 1
    assert not re.search("unavailable|resident|conclusions", text)


@pytest.mark.parametrize("form", ["table", "md", "latex", "html"])
def test_what_went_wrong_shows_as_such(gpubench, form):
    wrong = {**timing(0.00777), **not_ok("wrong", "the product is off")}
    cases = [
        case("matmul", 10, cpu=1, gpu=wrong),
        case("matmul", 20, cpu=1, gpu=not_ok("failed", "out of card memory")),
        case("matmul", 30, cpu=1),
    ]
    warnings = [{"code": "busy", "message": "another program ran"}]
    text = rendered(gpubench, result(cases, complete=False, warnings=warnings), form)
    text = re.sub('src="[^"]*"', "", text)
    for words in ["wrong", "failed", "not run", "incomplete", "another program ran"]:
        assert words in text
    assert "gpu at 10: the product is off" in text
    assert "gpu at 20: out of card memory" in text
    assert "7.77" not in text


def test_a_speedup_is_worked_out_if_missing_and_withheld_if_unsound(gpubench):
    missing, unsound = (case("matmul", size, cpu=1, gpu=0.25) for size in (10, 20))
    del missing["timings"]["gpu"]["speedup"]
    unsound["timings"]["cpu"].update(not_ok("wrong", "off"))
    rows = rows_of(rendered(gpubench, result([missing, unsound]), "csv"))
    assert [(row["cpu_seconds"], row["speedup"]) for row in rows] == [("1", "4"), ("", "")]


@pytest.mark.parametrize("name", ["cpu_serial", "gpu", "gpu_plain", "gpu_resident", "gpu_first"])
def test_a_timing_taken_alone_is_shown(gpubench, name):
    assert "77.7 ms" in prose(gpubench, result([case("matmul", 10, **{name: 0.0777})]))


def test_a_crossover_search_gives_the_answer(gpubench):
    found = {"workload": "fft", "precision": "f32", "timing": "gpu", "outcome": "never"}
    content = result(
        [case("fft", 8, cpu=1, gpu=2)], crossovers=[{**found, "summary": "It never wins in range."}]
    )
    for form in ["table", "html"]:
        text = rendered(gpubench, content, form)
        assert "It never wins in range." in text
        assert "End to end, the GPU" not in text


def test_csv_has_fixed_columns_and_every_digit(gpubench):
    small = rendered(gpubench, result([case("fft", 8, cpu=0.1 / 3, gpu=1e-5 / 7)]), "csv")
    large = rendered(gpubench, whole_paper(), "csv")
    assert small.startswith("workload,size,precision,cpu_seconds,gpu_seconds,speedup,")
    assert small.splitlines()[0] == large.splitlines()[0]
    header, *rows = csv.reader(io.StringIO(large))
    assert [len(row) for row in rows] == [len(set(header))] * 20
    (row,) = rows_of(small)
    assert (float(row["cpu_seconds"]), float(row["gpu_seconds"])) == (0.1 / 3, 1e-5 / 7)


def test_several_files_get_a_column_group_each(gpubench):
    first = result([case("matmul", 10, cpu=1, gpu=0.5)], {"name": "laptop", "host": "h1"})
    second = result([case("matmul", size, cpu=2) for size in (20, 10)], {"host": "server"})
    files = [save(gpubench, first, "a.json"), save(gpubench, second, "b.json")]
    text = gpubench("report", *files, "--format", "md").stdout
    assert "| laptop: CPU | laptop: GPU | laptop: Speedup | server: CPU |" in text
    assert "| 20 | not run | not run |  | 2.00 s ±1% |" in text
    assert len(json.loads(gpubench("report", *files, "--format", "json").stdout)) == 2
    again = save(gpubench, first, "c.json")
    rows = rows_of(gpubench("report", files[0], again, "--format", "csv").stdout)
    assert [row["machine"] for row in rows] == ["a.json", "c.json"]


def test_outputs_take_their_format_from_the_extension(gpubench):
    name = save(gpubench, result([case("matmul", 10, cpu=1)]))
    assert not gpubench("report", name, "--output", "a.TEX", "--output", "b.md").stdout
    for path, form in [("a.TEX", "latex"), ("b.md", "md")]:
        printed = gpubench("report", name, "--format", form).stdout
        assert (gpubench.folder / path).read_text() == printed


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([], "at least one result file"),
        (["gone.json"], "gone.json"),
        (["run.json", "--format", "pdf"], "latex"),
        (["run.json", "--output", "a.docx"], ".html"),
        (["run.json", "--output", "./run.json"], "would replace"),
        (["run.json", "--output", "nowhere/a.md"], "nowhere"),
        (["run.json", "--out", "run.json"], "run.json"),
    ],
)
def test_bad_usage_is_refused_before_anything_is_written(gpubench, words, cause):
    save(gpubench, result([]))
    done = gpubench("report", "--output", "first.md", *words, code=2)
    assert cause in done.stderr
    assert not (gpubench.folder / "first.md").exists()


def test_the_headline_has_each_workloads_largest_size(gpubench):
    line = [sys.executable, ROOT / "scripts/headline.py", save(gpubench, whole_paper())]
    table = subprocess.check_output(line, cwd=gpubench.folder, encoding="utf-8").splitlines()
    assert len(table) == 6
    assert table[2] == "| Matrix product | 5000 | 81.0 ms | 10.1 ms | **8.00×** | 16.0× | 22.39× |"


def test_a_live_run_renders_like_its_file(standin):
    words = ["--sizes", "8,16", "--max-time", 0.02, "--format", "md", "--output", "live.json"]
    live = standin("matmul", *words).stdout
    assert "Speedup: end to end" in live
    assert live == standin("report", "live.json", "--format", "md").stdout


def test_a_live_run_says_once_why_it_has_no_gpu(gpubench):
    done = gpubench("matmul", "--sizes", 8, "--max-time", 0.02, "--output", "live.json")
    reason = json.loads((gpubench.folder / "live.json").read_text())["machine"]["no_gpu_reason"]
    assert " ".join((done.stdout + done.stderr).split()).count(reason) == 1
    assert "No GPU was measured" in done.stdout


def test_a_wide_interval_shows_its_ends(gpubench):
    noisy = timing(0.0008, low=0.0007, high=0.012)
    assert "800 µs (700–12000)" in prose(gpubench, result([case("fft", 8, cpu=noisy)]))


def test_regression_shows_its_mean_squared_error(gpubench):
    content = result([case("svm-train", 9, cpu=timing(1, quality={"mean_squared_error": 0.125}))])
    assert "Squared error, held out rows CPU" in prose(gpubench, content)
    assert rows_of(rendered(gpubench, content, "csv"))[0]["cpu_mean_squared_error"] == "0.125"


def random_run(draw):
    def any_timing():
        if draw.random() < 0.3:
            return not_ok(draw.choice(["unavailable", "skipped", "failed", "wrong"]), "why")
        phases = dict.fromkeys(draw.sample(["plan", "upload", "compute"], 2), draw.choice([0, 1]))
        spread = draw.choice([None, 1e-9, 0.02, 0.9])
        return timing(10 ** draw.uniform(-9, 5), spread, phases=phases, cpu_seconds={"value": 1})

    cases = [
        case(workload, size, **{name: any_timing() for name in names})
        for workload, sizes in PAPER_SIZES.items()
        for names in [draw.sample([*every_timing(1, 1), "cpu_serial"], draw.randint(0, 7))]
        for size in draw.sample([*sizes, 1, "2x3x4"], draw.randint(0, 7))
    ]
    return result(cases, suite=draw.choice(["paper", "other"]))


@pytest.mark.parametrize("seed", range(20))
def test_any_mix_of_timings_renders_without_a_non_number(gpubench, seed):
    draw = random.Random(seed)
    names = [save(gpubench, random_run(draw), f"{i}.json") for i in range(draw.choice([1, 1, 3]))]
    words = ["--format", "table", "--out", "out"]
    text = gpubench("report", *names, *words, env={"PATH": gpubench.folder}).stdout
    for path in (gpubench.folder / "out").iterdir():
        text += path.read_text() if path.suffix != ".dat" else ""
    assert not re.search(r"\b(nan|inf|null)\b", text)


def test_a_latex_table_stands_alone(gpubench):
    cases = [case("fft", 8, cpu=2.46e-4, gpu=8e-4), case("fft", 16, cpu=0.123, gpu=0.01)]
    facts = {"fftw": "fftw-3.3.10 and options", "cufft": "12.0.0"}
    text = rendered(gpubench, result(cases, facts), "latex")
    caption = next(line for line in text.splitlines() if line.startswith("\\caption"))
    for words in ["Test CPU", "Test GPU", "fftw-3.3.10, cuFFT 12.0.0.", "95\\%", "Error is"]:
        assert words in caption
    for words in ["\\label{tab:fft-f32}", "{(ms)}", " 0.246 &", " 123\\hphantom{.000} &"]:
        assert words in text
    assert "$2\\times10^{-7}$" in text and "\\textbf{12.3" in text and "\\textbf{0.3" not in text


def test_markdown_and_html_have_one_unit_a_column(gpubench):
    content = result([case("fft", 8, cpu=2.46e-4), case("fft", 16, cpu=0.123)])
    assert re.findall(r"\| ([\d.]+ \w+) ±", rendered(gpubench, content, "md")) == [
        "0.246 ms",
        "123 ms",
    ]
    page = rendered(gpubench, content, "html")
    assert "CPU (ms)" in page and "123&puncsp;&numsp;&numsp;&numsp;<" in page


@pytest.mark.parametrize("form", ["table", "md", "latex"])
def test_a_table_says_what_was_computed_and_what_its_error_is(gpubench, form):
    said = {"heat": {"note": "The rod is of steel.", "error_label": "the residual"}}
    cases = [case("heat", 8, cpu=1), case("heat", 8, parameters="fine=true/n=true1", cpu=1)]
    warnings = [{"code": "some-code", "message": "it was warm"}]
    text = " ".join(
        rendered(gpubench, result(cases, workloads=said, warnings=warnings), form).split()
    )
    for words in ["The rod is of steel.", " the residual.", "(fine/n=true1)", "it was warm"]:
        assert words in text
    assert "some-code" not in text


def test_a_series_of_runs_stays_readable_and_is_sent_to_history(gpubench):
    content = result([case("fft", 8, cpu=2, gpu=1)], {"name": "lab"})
    done = gpubench("report", *[save(gpubench, content, f"{day}.json") for day in range(7)])
    assert max(map(len, done.stdout.splitlines())) <= 100 and "6.json" in done.stdout
    assert "use gpubench history" in done.stderr


@pytest.mark.parametrize(("library", "heading"), [("mkl", "| CPU (mkl) |"), ("fftw", "| CPU |")])
def test_a_lone_library_is_named_unless_it_is_the_usual_one(gpubench, library, heading):
    content = result([case("fft", 8, cpu=fastest_of(**{library: 1}))], {library: "1.0"})
    assert heading in rendered(gpubench, content, "md")


def test_several_machines_get_the_ratios_of_their_times(gpubench):
    names = [
        save(gpubench, result([case("fft", 8, cpu=cpu, gpu=1)], {"name": name}), f"{name}.json")
        for name, cpu in [("a", 2), ("b", 6)]
    ]
    text = " ".join(gpubench("report", *names).stdout.split())
    assert "Time on b ÷ on a" in text and "8 3.00× ±2% 1.00× ±2%" in text
