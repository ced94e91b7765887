"""The MATLAB and Octave functions, in real Octave. Most assertions are in tests/mex/check_*.m."""

import json
import os
import shutil
import subprocess

import pytest
from conftest import BUILD, ROOT

FUNCTIONS = BUILD / "mex" / "octave"
CHECKS = ROOT / "tests" / "mex"
EXPERIMENTS = ROOT / "bench" / "matlab"
EXAMPLE = ROOT / "src" / "mex" / "examples" / "timestwo.cu"
SMALL = "'matmul', 40, 'fft', 1024, 'svmTrain', 200, 'svmPredict', 50, 'trainSize', 200"

pytestmark = pytest.mark.skipif(
    not (shutil.which("octave-cli") and (FUNCTIONS / "gbmex.mex").exists()),
    reason="needs Octave and `make mex`, in a build without sanitizers",
)
needs_nvcc = pytest.mark.skipif(not shutil.which("nvcc"), reason="needs nvcc")


def text(value):
    return "'" + str(value).replace("'", "''") + "'"


def octave(program, code, path=(FUNCTIONS, CHECKS, EXPERIMENTS), env=None, fails=False):
    """Runs `code` in the folder, and with the back end, of `program`."""
    folders = "".join(f"addpath({text(folder)}); " for folder in path)
    code = f"rand('state', 1); randn('state', 1); {folders}{code}"
    line = ["octave-cli", "--norc", "--no-history", "--quiet", "--eval", code]
    done = subprocess.run(
        line, capture_output=True, timeout=600, check=False, **program.settings(env)
    )
    assert done.returncode == int(fails), done.stdout + done.stderr
    return done


def build_probe(program, name, *flags):
    subprocess.run(["mkoctfile", "--mex", CHECKS / name, *flags], cwd=program.folder, check=True)


def experiment(program, fails=False):
    call = f"paper_experiment({SMALL}, 'maxTime', 0.01, 'output', 'out.json', 'program', "
    octave(program, f"{call}{text(program.path)})", fails=fails)
    run = json.loads((program.folder / "out.json").read_text())
    assert run["complete"] and len(run["cases"]) == 4
    return run


@pytest.mark.parametrize(
    "check", ["arithmetic", "transforms", "resident", "svm", "svm_models", "tuning", "errors"]
)
@pytest.mark.parametrize("device", ["gpubench", "card"])
def test_functions(request, device, check):
    is_gpu = f"assert(gbdevice().isGpu, {str(device != 'gpubench').lower()})"
    octave(request.getfixturevalue(device), f"{is_gpu}; check_{check}")


@pytest.mark.parametrize(
    ("device", "draws"),
    [("gpubench", "200, 1, 40"), ("standin", "500, 2, 40"), ("card", "3000, 3, 30000")],
)
def test_scripts_on_gbarrays(request, device, draws):
    is_gpu = f"assert(gbdevice().isGpu, {str(device != 'gpubench').lower()})"
    octave(request.getfixturevalue(device), f"{is_gpu}; check_scripts; check_expressions({draws})")


def test_large_gbarrays(card):
    octave(card, "check_large")


def test_gbarrays_leave_nothing_behind_on_the_standin(standin):
    octave(standin, "check_resident; check_errors")


def test_memory_stays_flat(gpubench):
    """Octave itself loses 90 bytes a complex argument."""
    build_probe(gpubench, "heap_mib.c")
    octave(gpubench, "check_memory(@heap_mib, 0.1, 1000)")


@needs_nvcc
def test_card_is_released_and_its_memory_stays_flat(card):
    print(octave(card, f"gbmexcuda({text(EXAMPLE)}); gbdevice reset; check_card").stdout)


def test_host_settings_are_untouched(gpubench):
    packages = ["pkg-config", "--cflags", "--libs", "openblas", "fftw3", "fftw3f"]
    flags = subprocess.check_output(packages, text=True).split()
    build_probe(gpubench, "host_threads.c", *flags)
    octave(gpubench, "check_host_settings")


def test_the_hosts_libstdcxx_is_not_needed() -> None:
    files = sorted(FUNCTIONS.glob("*.mex"))
    assert files and "GLIBCXX" not in subprocess.check_output(["objdump", "-T", *files], text=True)


def test_no_gpu_is_said_once(gpubench):
    done = octave(gpubench, "gbplus(1, 2); gbfft(1); clear all; disp(gbdevice().reason)")
    assert done.stderr.count("computes on the CPU") == 1
    assert "no-plugin.so does not exist" in done.stdout


def test_choosing_a_device(standin):
    code = "assert(~gbdevice('cpu').isGpu); G = gbArray(1); assert(gbdevice('GPU', 0).isGpu);"
    done = octave(standin, code + "expect_error('staleHandle', @() gather(G)); G = gbArray(1);")
    assert done.stderr == ""


@pytest.mark.parametrize(("fault", "kind"), [("full", "outOfMemory"), ("fail", "failed")])
def test_a_failing_card_leaks_nothing(standin, fault, kind):
    """The operands and the upload of one of them fit; the product does not."""
    build_probe(standin, "heap_mib.c")
    fail = f"for i = 1:200, expect_error('{kind}', @() G * ones(1, 900)); end; "
    code = f"G = gbArray(ones(900, 1)); {fail} before = heap_mib(); {fail}"
    checks = "assert(heap_mib() - before < 0.1); assert(gather(ones(1, 900) * G), 900)"
    octave(standin, code + checks, env={"STANDIN_FAULT": fault, "STANDIN_ABOVE": 5000})


def test_every_function_has_help(gpubench):
    names = sorted(file.stem for file in FUNCTIONS.glob("*.m"))
    shown = octave(gpubench, "; ".join(f"help {name}" for name in names)).stdout
    assert len(names) >= 10
    assert [name for name in names if f"{name.upper()}  " not in shown] == []


def test_load(gpubench):
    (gpubench.folder / "a.csv").write_text("1,2,3\r\n4,5,0.1\r\n")
    (gpubench.folder / "set").write_text("+1 1:0.5 3:2\n-1 2:7\n")
    octave(
        gpubench,
        "assert(gbload('a.csv'), [1 2 3; 4 5 0.1]); [X, y] = gbload('set', 'single');"
        "assert(X, single([0.5 0 2; 0 7 0])); assert(y, [1; -1]);"
        "assert(gbload('a.csv', 'Skip', 1, '--column', [3 1]), [0.1 4]);"
        "[X, y] = gbload('a.csv', 'single', 'header', 'yes', 'label', 1, 'ignore', '3');"
        "assert({X, y}, {single(5), 4}); expect_error('option', @() gbload('a.csv', 'skp', 1));"
        "expect_error('class', @() gbload('a.csv', 'int8'))",
    )


def test_setup_builds_and_adds_the_path(gpubench):
    """A stand-in for make keeps the build that the other tests use as it is."""
    make = gpubench.folder / "make"
    make.write_text(
        f'#!/bin/sh\nprintf "%s\\n" "$@" >words\necho "The functions are in {FUNCTIONS}"'
    )
    make.chmod(0o755)
    settings = {
        "path": [ROOT / "src" / "mex"],
        "env": {"PATH": f"{make.parent}:{os.getenv('PATH')}"},
    }
    done = octave(gpubench, "gbsetup('BUILD=it''s $HOME'); assert(gbplus(1, 2), 3)", **settings)
    assert "gpubench is ready" in done.stdout
    words = (gpubench.folder / "words").read_text().splitlines()
    assert {"mex-octave", str(ROOT), "BUILD=it's $HOME"} <= set(words)

    make.write_text("#!/bin/sh\necho 'no compiler'; exit 2")
    assert "no compiler" in octave(gpubench, "gbsetup", fails=True, **settings).stderr


@needs_nvcc
def test_a_users_cuda_file_builds(gpubench):
    folder = gpubench.folder / "Ann's $HOME files"
    folder.mkdir()
    shutil.copy(EXAMPLE, folder)
    (folder / "broken.cu").write_text("int broken = ;\n")
    octave(
        gpubench,
        f"gbmexcuda({text(folder / 'timestwo.cu')}); assert(timestwo(zeros(0, 3)), zeros(0, 3));"
        f"expect_error('buildFailed', @() gbmexcuda({text(folder / 'broken.cu')}), 'broken.cu(1)');"
        "expect_error('invalidInput', @() gbmexcuda('missing.cu'));"
        f"setenv('NVCC', 'missing'); expect_error('unavailable', @() gbmexcuda({text(EXAMPLE)}))",
    )


def test_experiment_gives_a_result_file(standin):
    cases = experiment(standin)["cases"]
    assert [case["id"] for case in cases] == [
        "matmul/f32/40",
        "fft/f32/1024",
        "svm-train/f32/200",
        "svm-predict/f32/50/train-size=200",
    ]
    for case in cases:
        cpu, gpu = case["timings"]["cpu"], case["timings"]["gpu"]
        assert gpu["speedup"]["value"] == pytest.approx(cpu["seconds"] / gpu["seconds"])
        assert gpu["low"] <= gpu["seconds"] <= gpu["high"]
    assert "SVM prediction" in standin("report", "out.json").stdout


def test_experiment_without_a_gpu_gives_no_gpu_figure(gpubench):
    run = experiment(gpubench)
    assert run["machine"]["gpu"] is None
    for case in run["cases"]:
        assert case["timings"]["cpu"]["status"] == "ok"
        assert case["timings"]["gpu"].keys() == {"status", "reason"}
    gpubench("report", "out.json")


def test_experiment_gives_no_speedup_for_a_wrong_result(standin):
    """The current folder comes first on the path, so these replace the real functions."""
    wrong = {
        "gbmtimes": "function C = gbmtimes(A, B), C = A * B + 0.01 * diag(single(1:40 == 3));",
        "gbfft": "function Y = gbfft(X), Y = X; if isfloat(X), Y = fft(X); Y(2) = NaN; end;",
        "cuSVMTrain": "function [a, b, s] = cuSVMTrain(y, X, C, g, e),"
        "[a, b, s] = gbmex('train', y, X, C, g, e, 1e-3 + gbdevice().isGpu / 2);",
        "cuSVMPredict": "function p = cuSVMPredict(varargin),"
        "p = gbmex('predict', varargin{:}); p(1) = p(1) * (1 - 2 * gbdevice().isGpu);",
    }
    for name, code in wrong.items():
        (standin.folder / f"{name}.m").write_text(code + " end\n")
    for case in experiment(standin, fails=True)["cases"]:
        assert case["timings"]["cpu"]["status"] == "ok"
        assert case["timings"]["gpu"]["status"] == "wrong", case["id"]
        assert "speedup" not in case["timings"]["gpu"]


def test_scripts_are_timed_and_checked(standin):
    sizes = "'heat', 5, 'poisson', 3, 'ridge', [40 3], 'repeats', [1 1]"
    assert octave(standin, f"script_speedups({sizes})").stdout.count("speedup") == 3
    wrong = {"STANDIN_FAULT": "wrong"}
    done = octave(standin, f"script_speedups({sizes})", env=wrong, fails=True)
    assert "in poisson, the error is" in done.stderr and done.stdout.count("speedup") == 1


def test_chain_of_products(standin):
    assert "10 chained products" in octave(standin, "product_chain(50, 0.01)").stdout


@pytest.mark.parametrize(
    ("blas", "flags", "remedy"),
    [
        ("OpenBLAS Haswell", "avx2 avx512f", "=SkylakeX"),
        ("OpenBLAS Prescott", "avx2", "=Haswell"),
        ("unknown or reference BLAS", "avx2", "install OpenBLAS"),
        ("OpenBLAS Cooperlake", "avx2 avx512f", ""),
        ("Intel(R) Math Kernel Library", "avx2 avx512f", ""),
    ],
)
def test_a_weak_blas_is_noticed(gpubench, blas, flags, remedy):
    message = octave(gpubench, f"disp(weak_blas({text(blas)}, {text(flags)}))").stdout.strip()
    assert message.endswith(remedy) and bool(message) == bool(remedy)
