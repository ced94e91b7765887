# tests/unit and tests/gpu hold one cmocka program a file; tests/e2e runs the real binary.

# Debian's packages are visible to the system's interpreter alone, which may not be first on PATH.
PYTHON ?= $(firstword $(foreach python,python3 /usr/bin/python3,$(shell $(python) -c 'import numpy, pytest, xdist, jsonschema, yaml' 2>/dev/null && echo $(python))) python3)

test_programs = $(patsubst %.c,$(BUILD)/%,$(wildcard tests/$(1)/test_*.c))
UNIT_TESTS := $(call test_programs,unit)
# A program takes one sanitizer at a time.
UNIT_TESTS += $(if $(or $(SANITIZE),$(TEST_WRAPPER)),,$(BUILD)/tests/thread_sanitized)
GPU_TESTS := $(call test_programs,gpu)
TEST_ARCHIVE := $(BUILD)/test-support.a
STANDIN := $(BUILD)/tests/standin.so
FAKE_LIBRARIES := $(patsubst %.c,$(BUILD)/%.so,$(wildcard tests/libraries/*.c))
# MKL and BLIS, which `make setup test` puts there for every build folder.
TEST_LIBRARIES ?= build/test-libraries
# No test is timed, and threads that spin make them crawl on a shared machine.
TEST_ENV := OMP_WAIT_POLICY=passive OPENBLAS_THREAD_TIMEOUT=4 GPUBENCH_BUILD=$(abspath $(BUILD)) \
  GPUBENCH_TEST_LIBRARIES=$(abspath $(TEST_LIBRARIES)) $(if $(REQUIRE_GPU),GPUBENCH_REQUIRE_GPU=1)
# LeakSanitizer misjudges, and can crash on, the thread-local storage of libraries opened at run time.
TEST_ENV += $(if $(SANITIZE),ASAN_OPTIONS=intercept_tls_get_addr=0:$$ASAN_OPTIONS)

# Many tests mostly wait, so there is one more worker than cores. GPU tests must have the card to themselves.
PYTEST_WORKERS ?= $(if $(REQUIRE_GPU),0,$(shell echo $$(($$(nproc) < 8 ? $$(nproc) + 1 : 8))))
RACE_LAUNCHES ?= 12

.PHONY: test test-programs test-unit test-gpu test-races test-e2e
test: test-programs
	@$(MAKE) --no-print-directory --keep-going --output-sync=target test-unit test-gpu test-e2e

test-programs: all $(UNIT_TESTS) $(GPU_TESTS) $(STANDIN) $(FAKE_LIBRARIES)

run_test = $(TEST_ENV) GPUBENCH_PLUGIN=$(abspath $(PLUGIN)) $(TEST_WRAPPER) $(1)

test-unit: $(addsuffix .run,$(UNIT_TESTS))
$(addsuffix .run,$(UNIT_TESTS)): %.run: % $(STANDIN) $(FAKE_LIBRARIES) FORCE
	@$(call run_test,$<)

test-gpu: all $(GPU_TESTS)
	@failed=0; for test in $(GPU_TESTS); do $(call run_test,$$test) || { echo "FAILED: $$test"; failed=1; }; done; exit $$failed

test-races: all $(GPU_TESTS)
	@$(TEST_ENV) GPUBENCH_REQUIRE_GPU=1 GPUBENCH_PLUGIN=$(abspath $(PLUGIN)) scripts/racecheck.sh $(RACE_LAUNCHES) $(GPU_TESTS)

test-e2e: all $(STANDIN) $(FAKE_LIBRARIES) $(if $(filter test-gpu,$(MAKECMDGOALS)),$(if $(REQUIRE_GPU),test-gpu))
	@$(TEST_ENV) $(PYTHON) -m pytest -q -p no:cacheprovider -n $(PYTEST_WORKERS) --dist loadfile tests/e2e $(PYTEST_FLAGS)

$(call objects,$(wildcard tests/gpu/*.c)): private EXTRA_FLAGS := $(CUDA_INCLUDES)

$(BUILD)/tests/unit/test_thread_choice: private LINK_FLAGS += -Wl,--wrap=clock_gettime,--wrap=gb_usable_cores
$(BUILD)/tests/unit/test_svm_cuda_host: $(call objects,$(addprefix src/compute/svm/cuda/,arithmetic.c duplicates.c policy.c))

$(TEST_ARCHIVE): $(call objects,$(wildcard tests/support/*.c))

$(BUILD)/tests/%: $(BUILD)/obj/tests/%.c.o $(TEST_ARCHIVE) $(PROGRAM_ARCHIVE) $(STATIC_LIBRARY)
	@mkdir -p $(@D)
	$(call announce,LINK)$(CXX) $(LINK_FLAGS) $^ $(PROGRAM_LIBS) $(call package_flags,--libs,cmocka) -o $@

# Only the code that devices share is instrumented, which is quick to build.
SHARED_BY_DEVICES := src/base/threads.c $(wildcard src/compute/providers/*.c src/compute/device/*.c)
$(BUILD)/tests/thread_sanitized: tests/unit/test_thread_safety.c $(SHARED_BY_DEVICES) $(TEST_ARCHIVE) $(STATIC_LIBRARY)
	@mkdir -p $(@D)
	$(call announce,LINK)$(CC) -std=gnu11 $(PREPROCESS) $(WARNINGS) -g -fopenmp -fsanitize=thread $(LDFLAGS) $^ \
	  $(LIBRARY_LIBS) $(call package_flags,--libs,cmocka) -o $@

$(STANDIN): $(call objects,$(wildcard tests/standin/*.c)) $(STATIC_LIBRARY)
	@mkdir -p $(@D)
	$(call announce,LINK)$(CC) -shared -Wl,--exclude-libs,ALL $(LINK_FLAGS) $^ $(LIBRARY_LIBS) -o $@

$(BUILD)/tests/libraries/old_openblas.so: private FAKE_LIBS := -Wl,--no-as-needed $(call package_flags,--libs,openblas)
$(FAKE_LIBRARIES): $(BUILD)/%.so: %.c
	@mkdir -p $(@D)
	$(call announce,CC)$(CC) -shared -fPIC -O2 $(WARNINGS) $(LDFLAGS) $< $(FAKE_LIBS) -o $@
