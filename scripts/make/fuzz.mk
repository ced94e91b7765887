# libFuzzer targets, one for each tests/fuzz/fuzz_NAME.c, under ASan and UBSan. They need clang.
#   make fuzz [FUZZ_SECONDS=600] [FUZZERS="numbers table"]     make fuzz-smoke

FUZZ_CC ?= clang
FUZZ_CXX ?= clang++
FUZZ_SECONDS ?= 600
FUZZ_SMOKE_RUNS ?= 20000
FUZZERS ?= $(patsubst tests/fuzz/fuzz_%.c,%,$(wildcard tests/fuzz/fuzz_*.c))
FUZZ_BUILD := $(BUILD)/fuzz
FUZZ_CORPUS ?= $(FUZZ_BUILD)/corpus
FUZZ_SANITIZERS := address,undefined,float-cast-overflow
# Tiny blocks make a small input cross many of their boundaries.
FUZZ_FLAGS := -O1 -gline-tables-only -fsanitize=fuzzer-no-link,$(FUZZ_SANITIZERS) -fno-sanitize-recover=all \
  -DIO_BLOCK_BYTES=48 $(PREPROCESS) -MMD -MP
fuzz_objects = $(patsubst %,$(BUILD)/obj/fuzz/%.o,$(1))

$(BUILD)/obj/fuzz/%.c.o: %.c $(BUILD)/flags | $(GENERATED)
	@mkdir -p $(@D)
	$(call announce,CC)$(FUZZ_CC) -std=gnu11 $(FUZZ_FLAGS) -c $< -o $@

$(BUILD)/obj/fuzz/%.cpp.o: %.cpp $(BUILD)/flags
	@mkdir -p $(@D)
	$(call announce,CXX)$(FUZZ_CXX) -std=c++17 $(FUZZ_FLAGS) -c $< -o $@

# The code that handles users' text is instrumented, and the rest comes from the ordinary build.
$(BUILD)/fuzzed.a: $(call fuzz_objects,$(filter-out src/cli/% bench/% src/base/host.c,$(BASE_SOURCES) $(PROGRAM_SOURCES)))

$(FUZZ_BUILD)/fuzz_%: $(call fuzz_objects,tests/fuzz/fuzz_%.c tests/fuzz/fuzzing.c) $(BUILD)/fuzzed.a \
    $(PROGRAM_ARCHIVE) $(STATIC_LIBRARY)
	@mkdir -p $(@D)
	$(call announce,LINK)$(FUZZ_CXX) -fsanitize=fuzzer,$(FUZZ_SANITIZERS) -Wl,--wrap=gb_host_available_memory \
	  $(filter %.o,$^) -Wl,--start-group $(filter %.a,$^) -Wl,--end-group $(PROGRAM_LIBS) -lgomp -o $@

# $(call run_fuzzer,CORPUS,OPTIONS) keeps the log, and an input that fails, beside the fuzzer.
run_fuzzer = mkdir -p $(1)/$*; log=$(FUZZ_BUILD)/$*.log; \
  $< $(2) -max_len=4096 -timeout=20 -dict=tests/fuzz/words.dict \
    -artifact_prefix=$(FUZZ_BUILD)/$*- $(1)/$* tests/fuzz/seeds/$* >$$log 2>&1 || { tail -n 60 $$log; exit 1; }; \
  echo "fuzz_$*: $$(tail -n 1 $$log)"

.PHONY: fuzz fuzz-smoke fuzzers
fuzzers: $(addprefix $(FUZZ_BUILD)/fuzz_,$(FUZZERS))
fuzz: $(addprefix fuzz-long/,$(FUZZERS))
fuzz-smoke: $(addprefix fuzz-short/,$(FUZZERS))

fuzz-long/%: $(FUZZ_BUILD)/fuzz_% FORCE
	@$(call run_fuzzer,$(FUZZ_CORPUS),-max_total_time=$(FUZZ_SECONDS))

# Leaks are still found at the end. The search for them after each input takes most of a short pass.
# So would fresh pages, if freed ones were given back or held for longer than many inputs take.
fuzz-short/%: export ASAN_OPTIONS := quarantine_size_mb=32:allocator_release_to_os_interval_ms=-1
fuzz-short/%: $(FUZZ_BUILD)/fuzz_% FORCE
	@rm -rf $(FUZZ_BUILD)/smoke/$*
	@$(call run_fuzzer,$(FUZZ_BUILD)/smoke,-seed=1 -detect_leaks=0 -runs=$(FUZZ_SMOKE_RUNS))
