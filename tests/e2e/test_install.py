"""Installs from a tarball and from a clone, removes the source, and uses what was installed."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from conftest import BUILD, ROOT, plain_build_only

pytestmark = plain_build_only

MAKE = ["make", f"-j{min(8, len(os.sched_getaffinity(0)))}", "CUDA=no"]
# With the same settings as the build under test, its objects serve.
MAKE += [f"{name}={os.environ[name]}" for name in ["CFLAGS", "WERROR"] if name in os.environ]
NOBODY = {"user": 65534, "group": 65534, "extra_groups": []} if os.getuid() == 0 else {}


def run(*words, env=None, **options):
    """Without the variables of the make that runs the tests."""
    env = {"PATH": os.environ["PATH"], **(env or {})}
    line = [str(word) for word in words]
    done = subprocess.run(line, env=env, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, f"{line}: {done.stdout}{done.stderr}"
    return done.stdout


def files_in(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir())


def commit_working_tree(origin):
    origin.mkdir()
    for name in "Makefile", ".gitignore":
        shutil.copy(ROOT / name, origin)
    for name in "bench", "docs", "results", "scripts", "src":
        shutil.copytree(ROOT / name, origin / name)
    (origin / "scripts/install/commit").write_text("$Format:%H$\n")  # filled in, in a tarball
    git = ["git", "-C", origin, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    run(*git, "init")
    run(*git, "add", ".")
    run(*git, "commit", "-m", "Test")
    return run(*git, "rev-parse", "HEAD").strip()


class Site:
    """Two prefixes, in a folder that an ordinary user can enter."""

    def __init__(self, root):
        self.root = root
        self.prefixes = {"tarball": root / "with space", "clone": root / "staged"}
        source = root / "source"
        source.mkdir()
        self.commit = commit_working_tree(source / "origin")
        run("make", "dist", cwd=source / "origin")
        (tarball,) = (source / "origin/build").glob("gpubench-*.tar.gz")
        run("tar", "-xf", tarball, cwd=source)
        unpacked = source / tarball.name.removesuffix(".tar.gz")
        self.reuse_objects(BUILD, unpacked / "build")
        run(*MAKE, "install", f"PREFIX={self.prefixes['tarball']}", cwd=unpacked)

        run("git", "clone", (source / "origin").as_uri(), source / "clone")
        self.reuse_objects(unpacked / "build", source / "clone/build")
        prefix = self.prefixes["clone"]
        run(*MAKE, "install", f"PREFIX={prefix}", f"DESTDIR={root}/stage", cwd=source / "clone")
        assert not prefix.exists()
        shutil.move(f"{root}/stage{prefix}", prefix)
        assert files_in(root / "stage") == []
        shutil.rmtree(source)

    @staticmethod
    def reuse_objects(built, fresh):
        """Both trees hold the same text. A missing source or header still stops make."""
        for name in "obj", "generated":
            shutil.copytree(built / name, fresh / name, copy_function=shutil.copyfile)
        shutil.copyfile(built / "flags", fresh / "flags")
        for path in (fresh / "obj").rglob("*.o"):
            path.touch()

    def home(self):
        folder = Path(tempfile.mkdtemp(dir=self.root))
        folder.chmod(0o777)
        return folder


@pytest.fixture(scope="module")
def site():
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        yield Site(Path(folder))


@pytest.mark.parametrize("origin", ["tarball", "clone"])
def test_an_ordinary_user_runs_it_from_any_folder(site, origin):
    home = site.home()
    words = ["matmul", "--sizes", 20, "--max-time", 0.02, "--format", "json"]
    program = site.prefixes[origin] / "bin/gpubench"
    printed = run(program, *words, env={"HOME": str(home)}, cwd="/", **NOBODY)
    results = json.loads(printed)
    assert results["cases"][0]["timings"]["cpu"]["status"] == "ok"
    assert site.commit[:12] in results["machine"].values()
    assert len(list(home.glob(".cache/gpubench/data/matrix-*"))) == 2


def test_the_stored_runs_come_with_the_program(site):
    prefix = site.prefixes["clone"]
    stored = prefix / "share/gpubench/results/h100/results.json"
    printed = run(prefix / "bin/gpubench", "report", stored, "--against", "h100", cwd="/", **NOBODY)
    assert "Projected speedup" in printed
    for name in "gpubench/suites/ci.json", "doc/gpubench/examples/github-actions.yml":
        assert (prefix / "share" / name).exists()


def build_example(site, prefix):
    (code,) = re.findall(r"```c\n(.*?)```", (ROOT / "docs/library.md").read_text(), re.DOTALL)
    (command,) = re.findall(r"^cc .*", (ROOT / "docs/library.md").read_text(), re.MULTILINE)
    assert len(code.splitlines()) <= 10
    home = site.home()
    (home / "example.c").write_text(code)
    env = {"PKG_CONFIG_PATH": str(prefix / "lib/pkgconfig")}
    run("sh", "-c", f"{command} -Wall -Wextra -Werror", env=env, cwd=home)
    return home / "example"


def test_the_documented_program_links_and_runs(site):
    assert run(build_example(site, site.prefixes["clone"]), **NOBODY).endswith(": 19 22 43 50\n")


def test_the_manuals_own_workload_works_without_the_source(site):
    prefix, home = site.prefixes["clone"], site.home()
    page = (ROOT / "docs/workloads.md").read_text()
    env = {
        "HOME": str(home),
        "PATH": f"{prefix}/bin:/usr/bin:/bin",
        "PKG_CONFIG_PATH": str(prefix / "lib/pkgconfig"),
    }
    (cmake,) = re.findall(r"```cmake\n(.*?)```", page, re.DOTALL)
    (home / "CMakeLists.txt").write_text(f"project(stencil C)\n{cmake}")
    commands = re.findall(r"^(gpubench \w+ stencil|cc )([^#\n]*)", page, re.MULTILINE)
    lines = ["".join(parts).replace(".cu", ".c").replace("1024", "24") for parts in commands]
    if shutil.which("cmake"):
        lines += ["cmake -Wno-dev . && make", "gpubench run libstencil.so --sizes 24"]
    for line in lines:
        quick = " --max-time 0.01" if re.match("gpubench (run|crossover)", line) else ""
        printed = run("sh", "-c", line.replace("4096", "25") + quick, env=env, cwd=home, **NOBODY)
        assert not quick or "Five-point stencil" in printed


def test_program_and_library_look_for_the_installed_plugin(site):
    prefix = site.home() / "moved"
    shutil.copytree(site.prefixes["clone"], prefix, symlinks=True)
    (prefix / "lib/gpubench").mkdir()
    plugin = prefix / "lib/gpubench/libgpubench-cuda.so"
    plugin.write_text("not a library")
    home = site.home()
    (home / "probe.c").write_text(
        "#include <gpubench.h>\n#include <stdio.h>\n"
        "int main(void) { gb_device *d; gb_open_gpu(0, &d); return puts(gb_last_error()) < 0; }"
    )
    run("cc", "probe.c", f"-I{prefix}/include", f"-L{prefix}/lib", "-lgpubench", cwd=home)
    assert str(plugin) in run(home / "a.out", env={"LD_LIBRARY_PATH": str(prefix / "lib")})
    words = ["matmul", "--sizes", 2, "--repeats", 1, "--format", "json"]
    printed = run(prefix / "bin/gpubench", *words, env={"HOME": str(home)}, cwd=home)
    assert "lib/gpubench/libgpubench-cuda.so" in printed


def commands_and_options(program):
    overview = run(program, "--help").split("Options:")[0]
    for name in re.findall(r"^  ([a-z-]+) ", overview, re.MULTILINE):
        text = run(program, name, "--help").split("\nOptions:")[1]
        yield name, re.findall(r"^  (?:-\w, )?(--[\w-]+)", text, re.MULTILINE)


def test_the_manual_page_has_every_option_of_every_command(site):
    prefix = site.prefixes["tarball"]
    page = (prefix / "share/man/man1/gpubench.1").read_text().replace("\\-", "-")
    sections = dict(re.findall(r"^\.SS gpubench (\S+)\n(.*?)(?=^\.S[SH])", page, re.M | re.S))
    commands = dict(commands_and_options(prefix / "bin/gpubench"))
    assert "paper" in commands
    assert sections.keys() == commands.keys()
    for name, options in commands.items():
        assert re.findall(r"^\.TP\n\\fB(?:-\w, )?(--[\w-]+)", sections[name], re.M) == options


def complete(*words):
    script = """. "$1"; shift; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
        _gpubench "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}" """
    completion = ROOT / "scripts/install/completion.bash"
    return run("bash", "-c", script, "bash", completion, BUILD / "gpubench", *words).split()


def test_completion_follows_the_help():
    commands = dict(commands_and_options(BUILD / "gpubench"))
    assert complete("") == [*commands, "--help", "--version"]
    for name, options in commands.items():
        assert complete(name, "--") == options
        assert len(set(options)) == len(options)
    assert complete("matmul", "--precision", "f32,t") == ["f32,tf32"]
    assert complete("matmul", "--format", "=", "js") == ["json"]
    assert complete("gen", "ma") == ["matmul"]
    assert complete("matmul", "--input", "") == []


def test_uninstall_removes_just_what_was_installed(site):
    stage = site.home()
    shutil.copytree(site.prefixes["tarball"], stage / "opt/a b", symlinks=True)
    (stage / "opt/a b/bin/other").touch()
    assert "share/bash-completion/completions/gpubench" in files_in(stage / "opt/a b")
    run("make", "uninstall", f"DESTDIR={stage}", "PREFIX=/opt/a b", cwd=ROOT)
    assert files_in(stage) == ["opt/a b/bin/other"]
