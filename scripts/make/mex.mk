# The MATLAB and Octave functions. Each host gets a folder that holds all it needs, to put on its
# path or to copy elsewhere: $(BUILD)/mex/octave and $(BUILD)/mex/matlab.

MKOCTFILE ?= $(shell command -v mkoctfile)
# TeX Live also has a program called mex; MATLAB's has mexext beside it.
MATLAB_MEX ?= $(foreach file,$(realpath $(shell command -v mex matlab)),$(if $(wildcard $(dir $(file))mexext),$(dir $(file))mex))
MATLAB_MEX := $(firstword $(MATLAB_MEX))
MEX_HOSTS := $(if $(MKOCTFILE),octave) $(if $(MATLAB_MEX),matlab)

MEX_SHARED := src/mex/call.c src/mex/array.c src/mex/sparse.c
MEX_gbmex := $(filter-out src/mex/load.c,$(wildcard src/mex/*.c))
MEX_gbload := src/mex/load.c $(MEX_SHARED)
MEX_FUNCTIONS := $(patsubst src/mex/functions/%,%,$(wildcard $(addprefix src/mex/functions/,*.m */*.m */private/*.m))) \
  @gbArray/methods.txt
MEX_READERS := $(BUILD)/io.a
# MATLAB up to R2024a brings a libstdc++ that is too old for number.cpp, so the functions carry what they use of it.
MEX_CXX_LIB := -l:libstdc++.a
MEX_READER_LIBS := $(if $(HAVE_MATIO),$(call package_flags,--libs,matio)) $(MEX_CXX_LIB) -lm

# Hosts raise errors as C++ exceptions, which must run the gateways' clean-ups on their way.
MEX_CFLAGS := -std=gnu11 $(PREPROCESS) $(WARNINGS) $(CODE_FLAGS) -fexceptions
# Never unmapped: OpenMP's idle threads run code that would go with it.
MEX_LDFLAGS := -Wl,-z,nodelete -Wl,--exclude-libs,ALL

OCTAVE_INCLUDES = $(if $(MKOCTFILE),-isystem $(shell $(MKOCTFILE) -p OCTINCLUDEDIR))
MEX_TIDY := $(addprefix tidy/,$(wildcard src/mex/*.c tests/mex/*.c))
mex_objects = $(patsubst src/mex/%.c,$(BUILD)/obj/mex-$(1)/%.o,$(MEX_$(2)))

.PHONY: mex mex-octave mex-matlab test-mex
mex: $(addprefix mex-,$(MEX_HOSTS))
	$(if $(strip $(MEX_HOSTS)),,@echo "Neither Octave's mkoctfile nor MATLAB's mex was found. \
	On Debian or Ubuntu, 'make setup mex' installs Octave; or set MKOCTFILE or MATLAB_MEX." >&2; exit 1)

$(MEX_READERS): $(call objects,$(call sources,src/io))

# $(call mex_folder,HOST,EXTENSION)
define mex_folder
mex-$(1): $(addprefix $(BUILD)/mex/$(1)/,gbmex.$(2) gbload.$(2) $(MEX_FUNCTIONS) $(if $(HAVE_CUDA),$(notdir $(PLUGIN))))
	$(if $(HAVE_CUDA),,@rm -f $(BUILD)/mex/$(1)/$(notdir $(PLUGIN)))
	@echo 'The functions are in $(abspath $(BUILD))/mex/$(1)'

$(BUILD)/mex/$(1)/%.m: src/mex/functions/%.m
	@install -D -m 644 $$< $$@
# Also removes the methods that are no longer listed, and release 0.1.0's class, which would hide this one.
$(BUILD)/mex/$(1)/@gbArray/methods.txt: src/mex/functions/@gbArray/methods.txt scripts/write-methods.awk
	@mkdir -p $$(@D) && rm -f $$(@D)/../gbArray.m $$$$(grep -ls '^% Written from methods.txt' $$(@D)/*.m)
	@awk -v folder='$$(@D)' -f scripts/write-methods.awk $$< && cp $$< $$@
$(BUILD)/mex/$(1)/$(notdir $(PLUGIN)): $(PLUGIN)
	@install -D $$< $$@
endef

ifneq ($(MKOCTFILE),)
$(eval $(call mex_folder,octave,mex))

mex-octave: $(BUILD)/mex/octave/gather.m
$(BUILD)/mex/octave/gather.m: src/mex/octave/gather.m
	@install -D -m 644 $< $@
# Octave's own constructor, under the classdef's help text.
$(BUILD)/mex/octave/@gbArray/gbArray.m: src/mex/functions/@gbArray/gbArray.m src/mex/octave/gbArray.m
	@mkdir -p $(@D)
	@{ sed -n '/^$$/q; s/^    %/%/p' $<; echo; cat $(lastword $^); } >$@

$(BUILD)/obj/mex-octave/%.o: src/mex/%.c $(BUILD)/flags
	@mkdir -p $(@D)
	$(call announce,CC)$(CC) $(MEX_CFLAGS) $(OCTAVE_INCLUDES) -MD -MP -c $< -o $@

$(BUILD)/mex/octave/gbmex.mex: $(call mex_objects,octave,gbmex) $(STATIC_LIBRARY)
$(BUILD)/mex/octave/gbmex.mex: private MEX_LIBS := $(MEX_CXX_LIB) $(LIBRARY_LIBS)
$(BUILD)/mex/octave/gbload.mex: $(call mex_objects,octave,gbload) $(MEX_READERS) $(STATIC_LIBRARY)
$(BUILD)/mex/octave/gbload.mex: private MEX_LIBS := $(MEX_READER_LIBS)
$(BUILD)/mex/octave/%.mex:
	@mkdir -p $(@D)
	$(call announce,MEX)LDFLAGS='$(LINK_FLAGS)' $(MKOCTFILE) --mex $(MEX_LDFLAGS) -o $@ $^ $(MEX_LIBS)

$(MEX_TIDY): TIDY_FLAGS = -fexceptions $(OCTAVE_INCLUDES)
ifeq ($(SANITIZE),)
test-e2e: mex-octave
endif
else
$(MEX_TIDY): FORCE
	@echo "$(@:tidy/%=%) is not checked without Octave, whose mex.h it needs." >&2
endif

ifneq ($(MATLAB_MEX),)
MATLAB_EXTENSION := $(shell $(dir $(MATLAB_MEX))mexext)
$(eval $(call mex_folder,matlab,$(MATLAB_EXTENSION)))

$(BUILD)/mex/matlab/gbmex.$(MATLAB_EXTENSION): $(MEX_gbmex) $(STATIC_LIBRARY)
$(BUILD)/mex/matlab/gbmex.$(MATLAB_EXTENSION): private MEX_LIBS := $(MEX_CXX_LIB) $(LIBRARY_LIBS)
$(BUILD)/mex/matlab/gbload.$(MATLAB_EXTENSION): $(MEX_gbload) $(MEX_READERS) $(STATIC_LIBRARY)
$(BUILD)/mex/matlab/gbload.$(MATLAB_EXTENSION): private MEX_LIBS := $(MEX_READER_LIBS)
$(BUILD)/mex/matlab/%.$(MATLAB_EXTENSION): $(wildcard src/mex/*.h)
	@mkdir -p $(@D)
	$(call announce,MEX)$(MATLAB_MEX) -silent -largeArrayDims -outdir $(@D) -output $* $(filter %.c,$^) \
	  'CFLAGS=$$CFLAGS $(MEX_CFLAGS) -fvisibility=default' 'LDFLAGS=$$LDFLAGS $(LINK_FLAGS) $(MEX_LDFLAGS)' \
	  'LINKLIBS=$(filter %.a,$^) $(MEX_LIBS) $$LINKLIBS'
endif

test-mex: all mex-octave $(STANDIN)
	@$(TEST_ENV) $(PYTHON) -m pytest -q -p no:cacheprovider tests/e2e/test_mex.py $(PYTEST_FLAGS)
