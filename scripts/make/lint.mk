# Formatters, linters and the type checker. `make lint FILES="..."` checks only those files.

FILES ?= $(shell find .ci src bench tests scripts docs/examples -type f)
TIDY_FILES := $(filter-out $(if $(HAVE_CUDA),,$(CUDA_SOURCES) %_cuda.c),$(filter %.c %.cpp,$(FILES)))
FORMAT_FILES := $(filter %.c %.h %.cpp %.cu %.cuh,$(FILES))
SHELL_FILES := $(filter %.sh %.bash %.sbatch .ci/run,$(FILES))
PYTHON_FILES := $(filter %.py,$(FILES))
TYPED_FILES := $(filter-out tests/%,$(PYTHON_FILES))
# The analyzer spends nearly all of its time on further paths through code that it has already covered.
# Its own default, 225000, takes about six times as long.
ANALYZER_NODES ?= 20000
LINT_TOOLS ?= $(BUILD)/lint-tools/bin
WORKFLOW_FILES := $(filter %/github-actions.yml,$(FILES))
ACTIONLINT ?= $(shell PATH=$$PATH:$(BUILD)/actionlint/bin command -v actionlint)

.PHONY: lint format
lint: $(addprefix tidy/,$(TIDY_FILES))
	@scripts/check-layers.sh
	$(if $(FORMAT_FILES),@clang-format --dry-run --Werror $(FORMAT_FILES))
	$(if $(SHELL_FILES),@shellcheck $(SHELL_FILES))
	$(if $(WORKFLOW_FILES),@$(or $(ACTIONLINT),echo "Without actionlint, this is not checked:") $(WORKFLOW_FILES))
	$(if $(PYTHON_FILES),@$(LINT_TOOLS)/ruff check -q $(PYTHON_FILES))
	$(if $(PYTHON_FILES),@$(LINT_TOOLS)/ruff format -q --check $(PYTHON_FILES))
	$(if $(TYPED_FILES),@$(LINT_TOOLS)/mypy --strict --ignore-missing-imports $(TYPED_FILES))

tidy/%: FORCE $(GENERATED) $(if $(HAVE_CUDA),$(BUILD)/generated/cuda_facts.h)
	@report=$$(clang-tidy --quiet $* -- $(if $(filter %.cpp,$*),-std=c++17,-std=gnu11) -fopenmp \
	  $(PREPROCESS) $(CUDA_INCLUDES) $(TIDY_FLAGS) \
	  -Xclang -analyzer-config -Xclang max-nodes=$(ANALYZER_NODES) 2>&1) || { echo "$$report"; exit 1; }

format:
	$(if $(FORMAT_FILES),clang-format -i $(FORMAT_FILES))
	$(if $(PYTHON_FILES),$(LINT_TOOLS)/ruff format -q $(PYTHON_FILES))
