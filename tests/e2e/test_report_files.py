"""The folder of tables and figures, and names that must stay text in all of them."""

import csv
import html
import io
import os
import re
import shutil
import subprocess
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
from result_files import case, every_timing, fastest_of, rendered, result, save, timing, whole_paper


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


HOSTILE = [
    "`touch ran` \"`touch ran`\" '`touch ran`' @macro $(touch ran) \\",
    '<script>alert(1)</script><img src=x onerror="a()"> &lt; &#x; ]]> <!--',
    '=1+1,"b";c %s%n 100% \\input{gone} $x^2_a$ #1 ~ {[*]} -- Łódź é 中文',
    "[a](http://b.example) www.c.example | *d* __e__ ![f](g) ../../up",
]


def hostile_run(name):
    cases = [
        case(name, size, name, f"input={name}{size}", **every_timing(0.1, 0.01))
        for size in (name, 2)
    ]
    cases[1]["timings"]["gpu"] = {"status": "failed", "reason": name}
    cases[1]["timings"]["cpu"]["solver"] = name
    rivals = fastest_of(
        **{name: timing(0.1, quality={name: 1}, peak_share=1, limited_by=name), "b": 1}
    )
    cases[0]["timings"].update({"cpu": rivals, name: timing(1)})
    metrics = {name: {"label": name, "format": name, "headline": True}}
    texts = dict.fromkeys(["title", "size_label", "result_label", "error_label", "note"], name)
    described = {name: {**texts, "metrics": metrics}}
    machine = dict.fromkeys(["name", "cpu", "gpu", "command", name], name)
    return result(cases, machine, warnings=[{"code": name, "message": name}], workloads=described)


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.sources, self.text = set(), [], ""
        self.feed(source)

    def handle_starttag(self, tag, attrs):
        self.tags |= {tag, *(name for name, _ in attrs)}
        self.sources += [value for name, value in attrs if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def folder_of(gpubench, *contents, **options):
    names = [save(gpubench, content, f"{i}.json") for i, content in enumerate(contents)]
    done = gpubench("report", *names, "--out", "out", **options)
    return gpubench.folder / "out", done.stderr


def small_run():
    return result([case("matmul", size, **every_timing(size / 700, 1)) for size in (500, 1000)])


@needs("gnuplot")
def test_the_papers_folder(gpubench):
    out, _ = folder_of(gpubench, whole_paper())
    for number in range(1, 6):
        assert "\\toprule" in (out / f"table{number}.tex").read_text()
        assert f"Table {number}." in (out / f"table{number}.md").read_text()
        lines = (out / f"table{number}.csv").read_text().splitlines()
        assert len(lines) == (21 if number == 5 else 6)
    starts = {"svg": b"<?xml", "pdf": b"%PDF", "png": b"\x89PNG", "gp": b"#", "dat": b"#"}
    for name in [*(f"figure{n}" for n in range(3, 7)), "fft-f32-speedup", "fft-f32-phases"]:
        for extension, start in starts.items():
            assert (out / f"{name}.{extension}").read_bytes().startswith(start)
    speedup = (out / "matmul-f32-speedup.svg").read_text()
    assert "2010 paper" in speedup
    assert "crossover" in speedup
    source = (out / "report.html").read_text()
    assert [address[:19] for address in Page(source).sources] == ["data:image/svg+xml,"] * 16
    assert re.findall("<h2>(.*)</h2>", html.unescape(source)) == [
        "The answer", "Tables", "The paper's conclusions", "Every timing", "Figures", "Machine",
        "Warnings", "Method", "Repeating the run",
    ]  # fmt: skip


@needs("gnuplot")
def test_a_figures_script_redraws_it_from_its_data(gpubench):
    out, _ = folder_of(gpubench, small_run())
    rows = [line.split() for line in (out / "matmul-f32-times.dat").read_text().splitlines()]
    assert [float(word) for word in rows[-1][:2]] == pytest.approx([1000, 1000 / 700])
    drawn = (out / "matmul-f32-times.svg").read_bytes()
    (out / "matmul-f32-times.svg").unlink()
    subprocess.run(["gnuplot", "-d", "matmul-f32-times.gp"], cwd=out, check=True)
    assert (out / "matmul-f32-times.svg").read_bytes() == drawn


@needs("gnuplot")
def test_a_page_alone_has_its_figures_and_leaves_nothing_behind(gpubench):
    name = save(gpubench, small_run())
    page = gpubench("report", name, "--format", "html", env={"TMPDIR": gpubench.folder}).stdout
    assert len(Page(page).sources) == 3
    assert os.listdir(gpubench.folder) == [name]


def test_without_gnuplot_the_rest_is_written_and_no_old_figure_stays(gpubench):
    (gpubench.folder / "out").mkdir()
    (gpubench.folder / "out/figure3.svg").write_text("from another run")
    out, message = folder_of(gpubench, whole_paper(), env={"PATH": gpubench.folder})
    assert message.count("install gnuplot-nox") == 1
    assert "install gnuplot-nox" in (out / "report.html").read_text()
    assert {"table5.tex", "figure3.gp", "figure3.dat"} <= set(os.listdir(out))
    assert not list(out.glob("*.svg"))


def test_a_gnuplot_that_fails_is_quoted_and_the_page_is_kept(gpubench):
    broken = gpubench.folder / "gnuplot"
    broken.write_text("#!/bin/sh\necho unknown terminal >&2\nexit 1\n")
    broken.chmod(0o755)
    out, message = folder_of(gpubench, small_run(), env={"PATH": gpubench.folder}, code=3)
    assert "unknown terminal" in message
    assert "Not all figures could be drawn" in (out / "report.html").read_text()


@needs("localedef")
def test_a_locale_with_decimal_commas_changes_nothing(gpubench):
    line = ["localedef", "-i", "de_DE", "-f", "ISO-8859-1", gpubench.folder / "de_DE"]
    if subprocess.run(line, capture_output=True, check=False).returncode:
        pytest.skip("the locales' sources are not installed")
    seen = []
    for locale in ["C", "de_DE"]:
        # glibc leaks its copy of LOCPATH.
        env = {"LOCPATH": gpubench.folder, "LC_ALL": locale, "LSAN_OPTIONS": "detect_leaks=0"}
        out, _ = folder_of(gpubench, small_run(), env=env)
        seen.append({path: path.read_bytes() for path in out.iterdir() if path.suffix != ".pdf"})
        seen[-1]["table"] = gpubench("report", "0.json", env=env).stdout
    assert seen[0] == seen[1]


@needs("gnuplot")
@pytest.mark.parametrize("name", HOSTILE)
def test_names_stay_text_in_figures_and_the_page(gpubench, name):
    out, _ = folder_of(gpubench, hostile_run(name), result([]))
    assert sorted(os.listdir(gpubench.folder)) == ["0.json", "1.json", "out"]
    assert not (out / "ran").exists()
    drawing = ElementTree.parse(out / "workload1-times.svg").getroot()
    shown, packed = "".join(drawing.itertext()).replace(" ", ""), name.replace(" ", "")
    assert f"{packed}({packed})" in shown
    assert f"{packed[-11:]}2)" in shown
    page = Page((out / "report.html").read_text())
    assert not page.tags & {"script", "onerror", "a"}
    assert all(address.startswith("data:") for address in page.sources)
    assert f"Warnings\n\n{name}: {name}" in page.text


@needs("cmark-gfm")
@pytest.mark.parametrize("name", [*HOSTILE, "# a", "1. a", "- a"])
def test_names_stay_text_in_markdown(gpubench, name):
    def page_of(content):
        line = ["cmark-gfm", "--unsafe", "-e", "table", "-e", "autolink", "-e", "strikethrough"]
        source = rendered(gpubench, content, "md")
        return Page(subprocess.check_output(line, input=source, encoding="utf-8"))

    page = page_of(hostile_run(name))
    assert page.tags == page_of(hostile_run("plain")).tags
    assert f"\n{name} (input={name}{name})\n" in page.text


@needs("pdflatex")
def test_latex_compiles_as_it_is(gpubench):
    long = result([case("fft", size, cpu=1) for size in range(1, 120)])
    contents = [whole_paper(), long, *map(hostile_run, HOSTILE)]
    out, _ = folder_of(gpubench, *contents, env={"PATH": gpubench.folder})
    inputs = "".join(f"\\input{{{name}}}" for name in ["table2", "table4", "table5", "workload5"])
    start = "\\documentclass{article}\\usepackage{booktabs}\\begin{document}"
    (out / "mine.tex").write_text(start + inputs + "\\end{document}")
    for name in ["tables.tex", "mine.tex"]:
        line = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-draftmode", name]
        done = subprocess.run(line, cwd=out, capture_output=True, check=False)
        assert done.returncode == 0, done.stdout[-2000:]


def test_latex_gets_no_command_from_a_name(gpubench):
    source = rendered(gpubench, hostile_run(HOSTILE[2]), "latex")
    assert r"100\% \textbackslash{}input\{gone\} \$x\textasciicircum{}2\_a\$ \#1" in source
    assert "\\input" not in source


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@a", " =a", '=a,"b";c'])
def test_a_spreadsheet_finds_no_formula(gpubench, name):
    rows = list(csv.DictReader(io.StringIO(rendered(gpubench, hostile_run(name), "csv"))))
    assert [(row["workload"], row["machine"]) for row in rows] == [(f"'{name}", f"'{name}")] * 2


@pytest.mark.parametrize("form", ["table", "csv", "md", "latex", "html"])
def test_control_characters_become_spaces(gpubench, form):
    text = rendered(gpubench, hostile_run("a\x1bb\nc\rd\x9be\u202ef"), form)
    assert "a b c d e f" in text
    assert not re.search("[\x1b\x9b\u202e]|b\nc\n", text)


def test_a_figure_names_the_run_that_it_lacks_and_marks_a_modest_speedup(gpubench):
    def sweep(name, **more):
        cases = [case("fft", size, cpu=size**2, **more) for size in (1, 30)]
        return save(gpubench, result(cases, {"name": name}), f"{name}.json")

    gpubench("report", sweep("server", gpu=20), sweep("laptop"), "--out", "out", env={"PATH": ""})
    script = (gpubench.folder / "out/fft-f32-speedup.gp").read_text()
    assert "No points from laptop." in script and "'1.5×' 1.5" in script
    assert "No points" not in (gpubench.folder / "out/fft-f32-times.gp").read_text()


def test_a_speedups_label_keeps_off_its_curve(gpubench):
    speedups = {10: 0.5, 100: 0.5, 110: 2, 1000: 3, 1100: 9, 1200: 3.5, 10000: 3.5}
    cases = [case("fft", size, cpu=speedup, gpu=1) for size, speedup in speedups.items()]
    gpubench("report", save(gpubench, result(cases)), "--out", "out", env={"PATH": ""})
    script = (gpubench.folder / "out/fft-f32-speedup.gp").read_text()
    labels = re.findall(r"set label '.*×' at first (\d+), first \S+ (\w+) offset 0, (-?)", script)
    places = {int(size): (anchor, "under" if minus else "over") for size, anchor, minus in labels}
    assert places[10] == places[10000] == ("center", "under")
    assert places[110] == ("left", "under"), "it would cover the steep rise on its left"


def test_no_heading_stands_over_nothing(gpubench):
    page = rendered(gpubench, result([case("fft", 8, cpu=1)]), "html")
    assert "Tables</h2>" in page and not re.search(r"</h2>\s*<h2", page)
