"""The examples' shell commands, in a user's repository, with a stand-in for each service's API.

The gpubench that they clone has a `make install` that only links the built program.
"""

import json
import shutil
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import yaml
from conftest import ROOT

pytestmark = pytest.mark.skipif(
    not all(map(shutil.which, ["git", "curl", "jq"])), reason="needs git, curl and jq"
)

KERNEL = """
#include <gpubench_workload.h>
#include <unistd.h>
static gb_status declare(gb_case *problem) {
    gb_add_array(problem, "out", GB_OUTPUT, GB_FLOAT, 1, 1);
    return GB_OK;
}
static gb_status answer(const gb_call *call) {
    %s
    *(float *)call->arrays[0] = 42;
    return GB_OK;
}
GB_WORKLOAD(workload) {
    workload->default_sizes = "1";
    workload->declare = declare;
    gb_add_implementation(workload, "mine", GB_ON_CPU, answer);
    workload->reference = "mine";
    workload->tolerance = 1e-6;
}
"""
COMMIT = "git add . && git -c user.name=test -c user.email=test@localhost commit -qm change"
QUICK = {"OPTIONS": "--timings cpu --threads 1 --repeats 3 --max-time 0.001"}
SOMEONE_ELSES = "Looks good"


class Comments(BaseHTTPRequestHandler):
    """Lists and adds comments at one path, and changes one at another."""

    def answer(self):
        service, path = self.server, self.path.partition("?")[0]
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        known = any(value.endswith("secret") for value in self.headers.values())
        if known and (self.command, path) == ("POST", service.listing):
            service.bodies.append(json.loads(sent)["body"])
        elif known and (self.command, path) == service.update:
            service.bodies[1] = json.loads(sent)["body"]
        elif not known or (self.command, path) != ("GET", service.listing):
            self.send_error(404)
            return
        self.send_response(200)
        self.end_headers()
        listed = [{"id": number, "body": body} for number, body in enumerate(service.bodies)]
        self.wfile.write(json.dumps(listed).encode())

    do_GET = do_POST = do_PUT = do_PATCH = answer


@pytest.fixture
def service():
    with HTTPServer(("127.0.0.1", 0), Comments) as server:
        server.bodies, server.url = [SOMEONE_ELSES], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def shell(program, folder, script, **env):
    settings = {**program.settings(env), "cwd": program.folder / folder}
    return subprocess.run(
        ["bash", "-eo", "pipefail", "-c", script], check=False, **settings
    ).returncode


def push(program, statement):
    (program.folder / "origin/bench/kernel.c").write_text(KERNEL % statement)
    assert shell(program, "origin", COMMIT) == 0


@pytest.fixture
def user(gpubench):
    """With a repository that holds one workload, and one to install gpubench from."""
    (gpubench.folder / "origin/bench").mkdir(parents=True)
    (gpubench.folder / "source").mkdir()
    (gpubench.folder / "source/Makefile").write_text(
        f"setup install:\n\tmkdir -p $(PREFIX)/bin && ln -sf '{gpubench.path}' $(PREFIX)/bin\n"
    )
    gpubench.env.update(TMPDIR=gpubench.folder, MAKEFLAGS="", no_proxy="127.0.0.1")
    assert shell(gpubench, "source", f"git init -q && {COMMIT}") == 0
    assert shell(gpubench, "origin", "git init -q") == 0
    push(gpubench, "")
    return gpubench


def example(name):
    return yaml.safe_load((ROOT / "docs" / "examples" / name).read_text())


def fresh_job(program):
    """The variables that both examples share."""
    clone = 'rm -rf job && mkdir job && git clone -q --depth 2 "file://$PWD/origin" job/checkout'
    assert shell(program, ".", clone) == 0
    return {"GPUBENCH_SOURCE": f"file://{program.folder}/source", **QUICK}


def github(program, service, is_request, number):
    service.listing = "/repos/me/mine/issues/7/comments"
    service.update = ("PATCH", "/repos/me/mine/issues/comments/1")
    workflow, job = example("github-actions.yml"), program.folder / "job"
    env = {**workflow["env"], **fresh_job(program), "RUNNER_TEMP": job, "GITHUB_PATH": job / "path"}
    env.update(GITHUB_STEP_SUMMARY=job / "summary", GITHUB_RUN_ID=number, GITHUB_SHA="abc")
    env.update(GITHUB_API_URL=service.url, GITHUB_REPOSITORY="me/mine")
    context = {"github.token": "secret", "github.event.pull_request.number": 7}
    event, codes = "'pull_request'" if is_request else "'push'", []
    for step in workflow["jobs"]["speed"]["steps"]:
        if "run" in step and event in step.get("if", event):
            own = {
                name: context.get(text[4:-3], "false") for name, text in step.get("env", {}).items()
            }
            codes.append(shell(program, "job/checkout", step["run"], **env, **own))
            env["PATH"] = f"{(job / 'path').read_text().strip()}:{program.env['PATH']}"
    assert codes[0] == 0 and not any(codes[2:])
    return codes[1]


def gitlab(program, service, is_request, number):
    service.listing = "/projects/3/merge_requests/7/notes"
    service.update = ("PUT", f"{service.listing}/1")
    jobs = example("gitlab-ci.yml")
    shared, job = jobs[".speed"], jobs["speed-gate" if is_request else "speed-history"]
    env = {**shared["variables"], **fresh_job(program), "CI_MERGE_REQUEST_DIFF_BASE_SHA": "HEAD^"}
    env.update(CI_API_V4_URL=service.url, CI_PROJECT_ID=3, CI_MERGE_REQUEST_IID=7)
    env.update(CI_JOB_ID=number, CI_COMMIT_SHA="abc", COMMENT_TOKEN="secret")
    lines = [line for line in shared["before_script"] + job["script"] if "apt-get" not in line]
    code = shell(program, "job/checkout", "\n".join(lines), **env)
    assert shell(program, "job/checkout", "\n".join(job.get("after_script", [])), **env) == 0
    return code


@pytest.mark.parametrize("job", [github, gitlab])
def test_a_request_is_gated_and_keeps_one_comment(user, service, job):
    push(user, "usleep(2000);")
    assert job(user, service, True, 1) == 1
    assert "**regressed**" in service.bodies[1]
    push(user, "this does not compile")
    assert job(user, service, True, 2) == 3
    assert service.bodies[0] == SOMEONE_ELSES and len(service.bodies) == 2
    assert "Failed:" in service.bodies[1]


@pytest.mark.parametrize("job", [github, gitlab])
def test_each_push_joins_the_history(user, service, job):
    assert job(user, service, False, 1) == 0
    push(user, ";")
    assert job(user, service, False, 2) == 0
    log = ["git", "-C", user.folder / "origin", "log", "--format=%H", "--reverse"]
    first, second = subprocess.check_output(log, text=True).split()
    page = (user.folder / "job/checkout/history.html").read_text()
    assert f"2 runs from {first[:12]} to {second[:12]}," in page
