"""Runs under cluster.sh, which starts the Slurm that these jobs go to: make test-slurm."""

import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("GPUBENCH_BUILD", ROOT / "build"))
SUITE = {"runs": [{"workload": "matmul", "sizes": 64, "threads": 1, "max-time": 0.05}]}

pytestmark = pytest.mark.skipif(
    not os.environ.get("GPUBENCH_TEST_CLUSTER"), reason="only for the cluster of make test-slurm"
)


def submit(folder, options, *arguments, before=":"):
    """`before` is a shell command that each run starts with."""
    program = folder / "my gpubench"
    program.write_text(f'#!/bin/sh\n{before}\nexec "$REAL" "$@"\n')
    program.chmod(0o755)
    (folder / "my suite.json").write_text(json.dumps(SUITE))
    env = {
        **os.environ,
        "GPUBENCH": str(program),
        "REAL": str(BUILD / "gpubench"),
        "GPUBENCH_PLUGIN": str(BUILD / "tests" / "standin.so"),
        "GPUBENCH_TIMEOUT": "20",
        "CUDA_VISIBLE_DEVICES": "",
        "XDG_CACHE_HOME": str(folder / "cache"),
    }
    script = [ROOT / "scripts" / "fleet.sbatch", "my suite.json", "my results", *arguments]
    words = ["sbatch", "--wait", "--output", "job.out", *options.split(), *script]
    done = subprocess.run(words, cwd=folder, env=env, timeout=300, check=False)
    return done.returncode, (folder / "job.out").read_text()


def saved(folder):
    return {path.stem: json.loads(path.read_text()) for path in folder.glob("my results/*.json")}


def state_of(name, output):
    return next(line.split()[-1] for line in output.splitlines() if name in line.split()[:2])


def test_each_node_runs_once_and_a_folder_is_not_reused(tmp_path):
    code, output = submit(tmp_path, "--nodes 3", "--rounds", "2")
    assert code == 0, output
    files = saved(tmp_path)
    assert sorted(files) == ["n1", "n2", "n3"]
    for name, file in files.items():
        assert file["machine"]["name"] == name and name in output
        assert len(file["cases"][0]["timings"]["cpu"]["rounds"]) == 2
    assert (tmp_path / "my results" / "ranking.txt").read_text() in output
    code, output = submit(tmp_path, "--nodes 1")
    assert code == 2 and "already holds results" in output and saved(tmp_path) == files


def test_each_card_runs_once_and_a_lost_one_is_named(tmp_path):
    lose = '[ "$SLURMD_NODENAME$CUDA_VISIBLE_DEVICES" != n20 ] || GPUBENCH_PLUGIN=gone.so'
    code, output = submit(tmp_path, "--nodes 3 --gpus-per-node 2", before=lose)
    assert code == 3 and "n2-gpu0: exit 3" in output
    assert "No result from n2-gpu0" in (tmp_path / "my results" / "ranking.txt").read_text()
    files = saved(tmp_path)
    for name in ("n1-gpu0", "n1-gpu1", "n2-gpu1", "n3-gpu0", "n3-gpu1"):
        assert f"CUDA_VISIBLE_DEVICES={name[-1]}" in files[name]["machine"]["environment"]
        assert state_of(name, output) in ("ok", "noisy", "slow")


def test_a_node_that_hangs_does_not_hold_up_the_ranking(tmp_path):
    hang = '[ "$1$SLURMD_NODENAME" != runn3 ] || exec sleep 600'
    code, output = submit(tmp_path, "--nodes 3", before=hang)
    assert code == 3 and "n3: exit 124" in output and "Fleet ranking" in output
    assert sorted(saved(tmp_path)) == ["n1", "n2"]
