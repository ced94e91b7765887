# tests/unit and tests/gpu hold one cmocka program a file; tests/e2e runs the real binary.

# Debian's packages are visible to the system's interpreter alone, which may not be first on PATH.
PYTHON ?= $(firstword $(foreach python,python3 /usr/bin/python3,$(shell $(python) -c 'import numpy, pytest, jsonschema, yaml' 2>/dev/null && echo $(python))) python3)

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
TEST_ENV := OMP_WAIT_POLICY=passive GPUBENCH_BUILD=$(abspath $(BUILD)) GPUBENCH_TEST_LIBRARIES=$(abspath $(TEST_LIBRARIES)) \
  $(if $(REQUIRE_GPU),GPUBENCH_REQUIRE_GPU=1)
# LeakSanitizer misjudges, and can crash on, the thread-local storage of libraries opened at run time.
TEST_ENV += $(if $(SANITIZE),ASAN_OPTIONS=intercept_tls_get_addr=0:$$ASAN_OPTIONS)
# $(call run_each,PROGRAMS) runs all of them, also after one has failed.
run_each = failed=0; for test in $(1); do \
  $(TEST_ENV) GPUBENCH_PLUGIN=$(abspath $(PLUGIN)) $(TEST_WRAPPER) $$test || { echo "FAILED: $$test"; failed=1; }; done; exit $$failed

RACE_LAUNCHES ?= 12

.PHONY: test test-programs test-unit test-gpu test-races test-e2e
test: test-programs
	@failed=0; for part in unit gpu e2e; do $(MAKE) --no-print-directory test-$$part || failed=1; done; exit $$failed

test-programs: all $(UNIT_TESTS) $(GPU_TESTS) $(STANDIN) $(FAKE_LIBRARIES)

test-unit: $(UNIT_TESTS) $(STANDIN) $(FAKE_LIBRARIES)
	@$(call run_each,$(UNIT_TESTS))

test-gpu: all $(GPU_TESTS)
	@$(call run_each,$(GPU_TESTS))

test-races: all $(GPU_TESTS)
	@$(TEST_ENV) GPUBENCH_REQUIRE_GPU=1 GPUBENCH_PLUGIN=$(abspath $(PLUGIN)) scripts/racecheck.sh $(RACE_LAUNCHES) $(GPU_TESTS)

test-e2e: all $(STANDIN) $(FAKE_LIBRARIES)
	@$(TEST_ENV) $(PYTHON) -m pytest -q -p no:cacheprovider tests/e2e $(PYTEST_FLAGS)

$(call objects,$(wildcard tests/gpu/*.c)): private EXTRA_FLAGS := $(CUDA_INCLUDES)

$(BUILD)/tests/unit/test_thread_choice: private LINK_FLAGS += -Wl,--wrap=clock_gettime,--wrap=gb_usable_cores

$(TEST_ARCHIVE): $(call objects,$(wildcard tests/support/*.c))

$(BUILD)/tests/%: $(BUILD)/obj/tests/%.c.o $(TEST_ARCHIVE) $(PROGRAM_ARCHIVE) $(STATIC_LIBRARY)
	@mkdir -p $(@D)
	$(call announce,LINK)$(CXX) $(LINK_FLAGS) $^ $(PROGRAM_LIBS) $(call package_flags,--libs,cmocka) -o $@

# Only the code that devices share is instrumented, which is quick to build.
SHARED_BY_DEVICES := src/base/threads.c $(wildcard src/compute/providers/*.c src/compute/device/*.c)
$(BUILD)/tests/thread_sanitized: tests/unit/test_thread_safety.c $(SHARED_BY_DEVICES) $(TEST_ARCHIVE) $(STATIC_LIBRARY)
	$(call announce,LINK)$(CC) -std=gnu11 $(PREPROCESS) $(WARNINGS) -g -fopenmp -fsanitize=thread $(LDFLAGS) $^ \
	  $(LIBRARY_LIBS) $(call package_flags,--libs,cmocka) -o $@

$(STANDIN): $(call objects,$(wildcard tests/standin/*.c)) $(STATIC_LIBRARY)
	@mkdir -p $(@D)
	$(call announce,LINK)$(CC) -shared -Wl,--exclude-libs,ALL $(LINK_FLAGS) $^ $(LIBRARY_LIBS) -o $@

$(BUILD)/tests/libraries/old_openblas.so: private FAKE_LIBS := -Wl,--no-as-needed $(call package_flags,--libs,openblas)
$(FAKE_LIBRARIES): $(BUILD)/%.so: %.c
	@mkdir -p $(@D)
	$(call announce,CC)$(CC) -shared -fPIC -O2 $(WARNINGS) $(LDFLAGS) $< $(FAKE_LIBS) -o $@
