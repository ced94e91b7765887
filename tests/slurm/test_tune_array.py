"""A grid search divided among the tasks of an array, on the Slurm of cluster.sh."""

import json
import os
import subprocess
from pathlib import Path

import pytest

BUILD = Path(os.environ.get("GPUBENCH_BUILD", Path(__file__).resolve().parents[2] / "build"))

pytestmark = pytest.mark.skipif(
    not os.environ.get("GPUBENCH_TEST_CLUSTER"), reason="only for the cluster of make test-slurm"
)


def test_the_parts_of_an_array_merge_into_the_whole_grid(tmp_path):
    def shell(line):
        env = {**os.environ, "PATH": f"{BUILD.resolve()}:{os.environ['PATH']}"}
        return subprocess.check_output(line, shell=True, cwd=tmp_path, env=env, timeout=300)

    lines = (f"{(i * 7 % 11 + i % 5) // 8} 1:{i * 7 % 11} 2:{i % 13}\n" for i in range(120))
    (tmp_path / "rows").write_text("".join(lines))
    task = "gpubench tune --cpu --threads 1 --resume --shard $SLURM_ARRAY_TASK_ID/4 rows"
    shell(f"sbatch --wait --array 1-4 --wrap '{task}'")
    parts = [json.loads(path.read_text()) for path in tmp_path.glob("rows.model.grid-*.json")]
    assert sorted(len(part["points"]) for part in parts) == [22, 22, 33, 33]
    merged = shell("gpubench tune --cpu --format json --merge rows rows.model.grid-*.json")
    assert merged == shell("gpubench tune --cpu --format json rows whole.model")
    assert (tmp_path / "rows.model").read_text() == (tmp_path / "whole.model").read_text()
