"""The examples' shell commands, in a small repository whose make only links the built program."""

import json
import subprocess
from xml.etree import ElementTree

import pytest
import yaml
from conftest import ROOT

TINY = {"runs": [{"workload": "add", "sizes": 8, "timings": "gpu", "repeats": 3, "max-time": 0.01}]}
MAKEFILE = "setup all:\n\tmkdir -p build && cp launcher build/gpubench\n"


def shell(program, script, **env):
    settings = {**program.settings(env), "cwd": program.folder / "checkout"}
    return subprocess.run(["bash", "-ec", script], check=False, **settings).returncode


@pytest.fixture
def slowed(standin):
    """A checkout whose last commit makes the GPU far slower."""
    checkout = standin.folder / "checkout"
    (checkout / "bench" / "suites").mkdir(parents=True)
    (checkout / "bench" / "suites" / "ci.json").write_text(json.dumps(TINY))
    (checkout / "Makefile").write_text(MAKEFILE)
    commit = "git init -q; chmod +x launcher; git add .; "
    commit += "git -c user.name=test -c user.email=test@localhost commit -qm change"
    for delay in (0, 0.005):
        (checkout / "launcher").write_text(
            f'#!/bin/sh\nSTANDIN_DELAY={delay} exec "{standin.path}" "$@"\n'
        )
        assert shell(standin, commit) == 0
    standin.env.update(TMPDIR=standin.folder, MAKEFLAGS="")
    return standin


def example(name):
    return yaml.safe_load((ROOT / "docs" / "examples" / name).read_text())


def test_github_actions(slowed):
    summary = slowed.folder / "summary"
    steps = [
        step for step in example("github-actions.yml")["jobs"]["gate"]["steps"] if "run" in step
    ]
    assert [shell(slowed, step["run"], GITHUB_STEP_SUMMARY=summary) for step in steps] == [0, 1, 0]
    assert "**regressed**" in summary.read_text()


def test_gitlab_ci(slowed):
    job, checkout = example("gitlab-ci.yml")["speed"], slowed.folder / "checkout"
    assert shell(slowed, "\n".join(job["script"]), CI_MERGE_REQUEST_DIFF_BASE_SHA="HEAD^") == 1
    assert shell(slowed, "\n".join(job["after_script"])) == 0
    assert all((checkout / path).exists() for path in job["artifacts"]["paths"])
    report = ElementTree.parse(checkout / job["artifacts"]["reports"]["junit"])
    assert report.getroot().get("tests") == "1"
