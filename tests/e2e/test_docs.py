"""The README and the manual agree with the committed results, and their links lead somewhere."""

import re
import subprocess
import sys

import pytest
from conftest import ROOT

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
    gpubench("report", REFERENCE / "results.json", "--output", "results.csv")
    assert text_of(gpubench.folder / "results.csv") == text_of(REFERENCE / "results.csv")


@pytest.mark.parametrize("path", sorted(REFERENCE.glob("*.json")), ids=lambda path: path.name)
def test_stored_results_still_open(gpubench, path):
    assert "H100" in gpubench("report", path).stdout


def anchors(page):
    headings = re.findall(r"^#+ (.*)", text_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for link in re.findall(r'(?:\]\(|src=")(?!https?:)([^)"\s]+)', text_of(page)):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists() and (not anchor or anchor in anchors(target)), link
