"""`new`, and how `run` builds, caches and refuses a workload's file."""

import os
import subprocess

import pytest
from conftest import BUILD

QUICK = ["--sizes", 5, "--repeats", 1, "--threads", 1, "--max-time", 0.01]
SMALLEST = """
#include <gpubench_workload.h>
static gb_status declare(gb_case *problem) {
    gb_add_array(problem, "out", GB_OUTPUT, GB_INT32, 1, 1);
    return GB_OK;
}
static gb_status one(const gb_call *call) {
    *(int *)call->arrays[0] = 1;
    return GB_OK;
}
GB_WORKLOAD(workload) {
    workload->declare = declare;
    workload->reference = "one";
    gb_add_implementation(workload, "one", GB_ON_CPU, one);
    MORE;
}
"""


def test_the_c_example_is_compiled_only_when_something_changed(gpubench):
    folder = gpubench.folder / 'it\'s "a" $b #c'
    folder.mkdir()
    source, header = folder / "-x.c", folder / "my header.h"
    compiler, log = gpubench.folder / "cc", gpubench.folder / "log"
    compiler.write_text(f'#!/bin/sh\ncase "$*" in *" -o "*) echo >>"{log}";; esac\nexec cc "$@"\n')
    compiler.chmod(0o755)
    gpubench("new", source)
    assert "exists" in gpubench("new", source, code=2).stderr
    source.write_text('#include "my header.h"\n' + source.read_text())
    header.write_text("// one\n")

    def compilations(*more):
        gpubench("gen", source, "--sizes", 5, *more, env={"CC": compiler, "NVCC": "none"})
        return len(log.read_text())

    assert [compilations(), compilations()] == [1, 1]
    before = header.stat()
    header.write_text("// two\n")
    os.utime(header, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert [compilations(), compilations("--flags", "-O0 '-DA=b c'")] == [2, 3]
    assert len(list(gpubench.folder.glob("cache/gpubench/workloads/*.so"))) == 2
    done = gpubench("run", source, *QUICK, env={"CC": compiler})
    assert compilations() == 3 and "threaded" in done.stdout and "no GPU," not in done.stderr


def test_a_library_is_linked_and_found_again(gpubench):
    (gpubench.folder / "my lib").mkdir()
    build = "echo 'void hello(void) {}' | cc -shared -fPIC -xc - -o 'my lib/libhello.so'"
    subprocess.run(build, shell=True, check=True, cwd=gpubench.folder)
    (gpubench.folder / "w.c").write_text(SMALLEST.replace("MORE", "void hello(void); hello()"))
    assert "--flags" in gpubench("run", "w.c", *QUICK, code=2).stderr
    gpubench("run", "w.c", *QUICK, "--flags", "-L 'my lib' -lhello")


@pytest.mark.parametrize(
    "more, cause",
    [
        ("undeclared++", "undeclared"),
        ("workload->reference = 0", "nothing would check"),
        ('workload->reference = "two"', "'two', is not one"),
        ("workload->tolerance = 1.0 / 0.0", "tolerance"),
        ('gb_add_implementation(workload, "ONE", GB_ON_CPU, one)', "two implementations"),
        ('gb_add_option(workload, "seed", GB_OPTION_WHOLE, "1", "")', "gpubench's own"),
        ('gb_add_option(workload, "k", GB_OPTION_WHOLE, "x", "")', "--k"),
        ('workload->name = "a/b"', "slash"),
    ],
)
def test_a_mistake_in_the_file_is_named(gpubench, more, cause):
    (gpubench.folder / "w.c").write_text(SMALLEST.replace("MORE", more))
    done = gpubench("run", "w.c", *QUICK, "--flags=-O0", code=2)
    assert cause in done.stderr and "w.c" in done.stderr and not done.stdout


def test_an_object_from_a_later_header_is_refused(gpubench):
    later = "#undef GB_WORKLOAD_VERSION\n#define GB_WORKLOAD_VERSION 999\nGB_WORKLOAD"
    (gpubench.folder / "w.c").write_text(SMALLEST.replace("MORE", "").replace("GB_WORKLOAD", later))
    build = ["cc", "-shared", "-fPIC", f"-I{BUILD}/include", "w.c", "-o", "w.so"]
    subprocess.run(build, check=True, cwd=gpubench.folder)
    assert "upgrade gpubench" in gpubench("run", "w.so", code=2).stderr


@pytest.mark.parametrize("compiler", ["cc -std=c11 -xc", "c++ -std=c++17 -xc++"])
def test_the_header_is_strict_c11_and_cxx17(compiler):
    strict = [
        "-pedantic",
        "-Wall",
        "-Wextra",
        "-Werror",
        "-fsyntax-only",
        f"-I{BUILD}/include",
        "-",
    ]
    source = SMALLEST.replace("    MORE;\n", "")
    subprocess.run([*compiler.split(), *strict], input=source, text=True, check=True)
