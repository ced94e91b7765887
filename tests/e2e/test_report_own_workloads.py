"""Workloads, metrics, timings and implementations that gpubench knows only from the file."""

import csv
import io
import json
import re
from xml.etree import ElementTree

import pytest
from result_files import case, fastest_of, own_workload, prose, rendered, result, save, timing


def test_the_table_sets_implementations_side_by_side(gpubench):
    text = prose(gpubench, own_workload())
    for words in [
        "Heat stencil, single precision",
        "cells CPU (vectors) GPU (tiled)",
        "loop vectors fastest naive tiled sloppy fastest",
        "9.00 ms ±1% 6.00 ms ±1% vectors 6.00 ms ±1% 2.00 ms ±1% wrong tiled",
        "Wrong result: gpu (sloppy), gpu-resident (sloppy) at 1000, 4000: out[7] is 1, not 2",
        "Reference: cpu (loop):",
        "the card reaches 83% of its measured memory bandwidth",
        "62% arithmetic 83% memory",
        "The residual",
        "25.00%",
        "undescribed",
        "gpu-graph",
    ]:
        assert words in text


def test_many_implementations_fit_a_terminal(gpubench):
    many = fastest_of(**{f"library-{number}": 1 + number for number in range(20)})
    table = rendered(gpubench, result([case("fft", 8, cpu=many, gpu=many)]))
    assert max(map(len, table.splitlines())) <= 100 and "library-19" in table


def test_one_implementation_looks_like_none(gpubench):
    named = result([case("fft", 8, cpu=fastest_of(fftw=2), gpu=fastest_of(cufft=1))])
    assert rendered(gpubench, named) == rendered(gpubench, result([case("fft", 8, cpu=2, gpu=1)]))


def test_every_format_keeps_them(gpubench):
    endings = [
        "md",
        "tex",
        "html",
        "csv",
        "json",
        "gbench.json",
        "bencher.json",
        "github.json",
        "xml",
    ]
    outputs = [word for ending in endings for word in ("--output", f"a.{ending}")]
    gpubench("report", save(gpubench, own_workload()), *outputs, env={"PATH": ""})
    texts = {ending: (gpubench.folder / f"a.{ending}").read_text() for ending in endings}
    for ending, text in texts.items():
        for word in ["naive", "tiled", "gpu.graph", "residual", "undescribed", "peak"]:
            assert re.search(word, text), (ending, word)
    assert json.loads(texts["json"])["workloads"] == own_workload()["workloads"]
    suites = ElementTree.fromstring(texts["xml"])
    assert (suites.get("tests"), suites.get("failures")) == (
        str(len(list(suites.iter("testcase")))),
        "4",
    )


def test_csv_adds_columns_after_the_fixed_ones_and_never_repeats_a_heading(gpubench):
    fixed = rendered(gpubench, result([]), "csv").strip()
    text = rendered(gpubench, own_workload(metric="seconds"), "csv")
    assert text.startswith(fixed + ",")
    headings = text.splitlines()[0].split(",")
    assert len(set(headings)) == len(headings)
    small, _ = csv.DictReader(io.StringIO(text))
    assert (small["gpu_implementation"], small["gpu_sloppy_status"]) == ("tiled", "wrong")
    numbers = ["gpu_seconds", "gpu_seconds_2", "gpu_naive_speedup", "gpu_graph_seconds"]
    assert [float(small[name]) for name in numbers] == pytest.approx([0.002, 0.25, 1, 0.0004])


def test_no_report_claims_a_check_that_did_not_run(gpubench):
    unchecked = timing(1, error=None)
    content = result([case("fft", 8, cpu=unchecked, gpu=unchecked)])
    text = prose(gpubench, content)
    assert "Unchecked: cpu, gpu:" in text and "Error" not in text
    page = gpubench("report", save(gpubench, content), "--format", "html", env={"PATH": ""}).stdout
    assert "No check of any output is recorded" in page and "is checked" not in page
    mixed = result([case("fft", 8, cpu=1, gpu=unchecked), case("fft", 9, cpu=1, gpu=1)])
    assert "Unchecked: gpu at 8:" in prose(gpubench, mixed)


def test_a_file_of_unknown_timings_alone_shows_them(gpubench):
    assert "size wall Error" in prose(gpubench, result([case("sort", 8, wall=0.5)]))


def test_too_many_names_are_refused(gpubench):
    cases = [case("a", size, cpu=timing(1, quality={f"m{size}": 1})) for size in range(1000)]
    assert "more than 1000" in gpubench("report", save(gpubench, result(cases)), code=2).stderr
