import json
import re
import shlex

import pytest
from conftest import ROOT
from jsonschema import Draft202012Validator
from made_up import save
from result_files import own_workload

TIMINGS = "cpu,cpu-serial,gpu,gpu-plain,gpu-pinned,gpu-resident,gpu-first"
SMALL = {
    "name": "small",
    "options": {"sizes": 40, "repeats": 6, "threads": 1},
    "runs": [
        {"workload": "matmul", "timings": TIMINGS},
        {"workload": "add", "repeats": 1},
        {"workload": "fft", "batch": 2, "precision": ["f32", "f64"]},
        {"workload": "svm-train"},
        {"workload": "svm-predict", "train-size": 40},
    ],
}


def schema(name):
    loaded = json.loads((ROOT / "docs" / "schemas" / f"{name}.schema.json").read_text())
    Draft202012Validator.check_schema(loaded)
    return loaded


def closed(part):
    """Users' readers should allow new fields, but ours must not be missing from the schema."""
    if not isinstance(part, dict):
        return part
    copy = {name: closed(each) for name, each in part.items()}
    return {"additionalProperties": False, **copy} if {"type", "properties"} <= set(part) else copy


def validate(name, content):
    Draft202012Validator(closed(schema(name))).validate(content)


def test_implementations_workloads_and_projections(gpubench):
    content = own_workload()
    for each in content["cases"]:
        each["checksum"] = "1"
    name = save(gpubench, "a.json", content)
    validate(
        "results",
        json.loads(gpubench("report", name, "--against", name, "--format", "json").stdout),
    )


def test_real_results(standin, gpubench):
    validate("results", standin.results("run", save(standin, "small.json", SMALL)))
    validate("results", gpubench.results("matmul", "--sizes", 8, "--rounds", 2))
    validate("results", standin.results("crossover", "add", "--range", "8:16"))
    wrong = standin.results("add", "--sizes", 8, env={"STANDIN_FAULT": "unwritten"}, code=3)
    validate("results", wrong)


@pytest.mark.parametrize(
    "change",
    [
        {"status": "fine"},
        {"seconds": None},
        {"seconds": 0},
        {"samples": ["1"]},
        {"status": "wrong"},
    ],
)
def test_a_spoiled_result_is_invalid(gpubench, change):
    found = gpubench.results("add", "--sizes", 8, "--timings", "cpu")
    found["cases"][0]["timings"]["cpu"].update(change)
    assert not Draft202012Validator(schema("results")).is_valid(found)


def test_real_verdicts(standin, gpubench):
    for name, program in (("old.json", standin), ("new.json", gpubench)):
        save(program, name, program.results("add", "--sizes", 8))
    validate(
        "comparison",
        json.loads(standin("compare", "old.json", "new.json", "--format", "json", code=3).stdout),
    )
    command = f"{shlex.quote(str(standin.path))} add --sizes 8 --max-time 0.01 --format json"
    for new in (command, "false"):
        words = ["--base", command, "--new", new, "--pairs", 2, "--format", "json"]
        validate("comparison", json.loads(standin("gate", *words, code=None).stdout))


def test_a_workload_file_may_have_options_of_its_own():
    runs = [{"workload": "my/stencil.cu", "steps": 4}, {"workload": "add", "cache": "cold"}]
    Draft202012Validator(schema("suite")).validate(
        {"options": {"flags": "-O1", "halo": 1}, "runs": runs}
    )


def test_shipped_suites():
    shipped = sorted((ROOT / "bench" / "suites").glob("*.json"))
    assert len(shipped) >= 2
    for suite in (SMALL, *(json.loads(path.read_text()) for path in shipped)):
        Draft202012Validator(schema("suite")).validate(suite)


@pytest.mark.parametrize(
    "suite",
    [
        {"runs": []},
        {"runs": [{"sizes": 8}]},
        {"runs": [{"workload": "gemm"}]},
        {"runs": [{"workload": "add", "size": 8}]},
        {"runs": [{"workload": "add", "sizes": [[8]]}]},
        {"runs": [{"workload": "add"}], "options": {"size": 8}},
        {"runs": [{"workload": "add"}], "schema": 2},
        {"runs": [{"workload": "add"}], "title": "x"},
    ],
)
def test_the_schema_and_the_program_refuse_the_same_suites(gpubench, suite):
    assert not Draft202012Validator(schema("suite")).is_valid(suite)
    gpubench("run", save(gpubench, "suite.json", suite), code=2)


def test_the_suite_schema_names_every_workload_and_option(gpubench):
    suite = schema("suite")
    workloads = suite["$defs"]["builtIn"]["enum"]
    assert workloads == sorted(path.stem.replace("_", "-") for path in ROOT.glob("bench/*.c"))

    def is_known(name):
        content = {"options": {name: ""}, "runs": [{"workload": "add", "sizes": 0}]}
        return "unknown" not in gpubench("run", save(gpubench, "s.json", content), code=2).stderr

    helps = "".join(gpubench(command, "--help").stdout for command in [*workloads, "run"])
    names = set(re.findall(r"^  (?:-\w, )?--([\w-]+)", helps, re.MULTILINE)) - {"input"}
    assert {"input", *filter(is_known, names)} == set(suite["$defs"]["options"]["properties"])
