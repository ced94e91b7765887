# scripts/fleet.sbatch and tune's shards against a real Slurm. Apart from `make test`, since it needs slurm-wlm.

.PHONY: test-slurm
test-slurm: all $(BUILD)/tests/standin.so
	@$(TEST_ENV) tests/slurm/cluster.sh $(PYTHON) -m pytest -q -p no:cacheprovider tests/slurm $(PYTEST_FLAGS)
