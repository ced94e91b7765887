# make                 the program, libgpubench and, where nvcc is found, the CUDA plug-in
# make setup paper     install what is missing, build, and reproduce the paper's tables
# make setup test      the same for the tests
# docs/building.md lists the other targets and the variables.

ifeq ($(filter setup,$(MAKECMDGOALS)),setup)

# The other goals run in a second make, which sees the packages that setup installed.
LATER_GOALS := $(filter-out setup,$(MAKECMDGOALS))
.PHONY: $(MAKECMDGOALS)
setup:
	@scripts/setup.sh $(LATER_GOALS)
	$(if $(LATER_GOALS),@$(MAKE) --no-print-directory $(if $(findstring -j,$(MAKEFLAGS)),,-j$(shell nproc)) $(LATER_GOALS))
$(LATER_GOALS): setup
	@:

else

VERSION := 0.1.0
BUILD ?= build

.PHONY: all paper clean FORCE
.DELETE_ON_ERROR:
.SECONDARY:
all:

include scripts/make/core.mk scripts/make/cuda.mk
include $(filter-out %/core.mk %/cuda.mk,$(sort $(wildcard scripts/make/*.mk)))

paper: all
	$(PROGRAM) paper

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)

endif
