# libgpubench and the program. Sources are found by their place, so a new file needs no rule.

PKG_CONFIG ?= pkg-config
# The default CPU libraries are opened at run time. The build only notes where they are.
LIBRARY_PACKAGES := openblas fftw3f fftw3
PACKAGES := $(LIBRARY_PACKAGES) libcjson
HAVE_MATIO := $(shell $(PKG_CONFIG) --exists matio 2>/dev/null && echo yes)
PACKAGES += $(if $(HAVE_MATIO),matio)
package_flags = $(shell $(PKG_CONFIG) $(1) $(2) 2>/dev/null)

CFLAGS ?= -O3 -g
WARNINGS := -Wall -Wextra -Wshadow $(if $(WERROR),-Werror)
SANITIZERS := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer)
PREPROCESS := -D_GNU_SOURCE $(if $(HAVE_MATIO),-DHAVE_MATIO) -Isrc -Isrc/include -I. -I$(BUILD)/generated \
  $(patsubst -I%,-isystem %,$(call package_flags,--cflags,$(PACKAGES))) $(CPPFLAGS)
CODE_FLAGS := $(strip $(CFLAGS) -fopenmp -fPIC -fvisibility=hidden $(SANITIZERS))
LINK_FLAGS := $(CFLAGS) -fopenmp $(SANITIZERS) $(LDFLAGS)
LIBRARY_LIBS := -ldl -lm
PROGRAM_LIBS := $(LIBRARY_LIBS) $(call package_flags,--libs,$(filter-out $(LIBRARY_PACKAGES),$(PACKAGES)))

COMMA := ,
sources = $(sort $(shell find $(1) -name '*.c' -o -name '*.cpp' -o -name '*.cu'))
objects = $(patsubst %,$(BUILD)/obj/%.o,$(1))

BASE_SOURCES := $(call sources,src/base)
COMPUTE_SOURCES := $(call sources,src/compute)
CUDA_SOURCES := $(foreach file,$(COMPUTE_SOURCES),$(if $(or $(findstring /cuda/,$(file)),$(filter %_cuda.c %.cu,$(file))),$(file)))
LIBRARY_SOURCES := $(filter-out $(CUDA_SOURCES),$(COMPUTE_SOURCES))
PROGRAM_SOURCES := $(call sources,$(addprefix src/,io results machine harness analysis report cli)) $(wildcard bench/*.c bench/support/*.c)

PROGRAM := $(BUILD)/gpubench
STATIC_LIBRARY := $(BUILD)/libgpubench.a
SHARED_LIBRARY := $(BUILD)/libgpubench.so.0
# Everything but main(), for the unit tests to link too.
PROGRAM_ARCHIVE := $(BUILD)/program.a
GENERATED := $(addprefix $(BUILD)/generated/,registry.h build_facts.h paper_suite.h examples.h seam_version.h library_folders.h)

all: $(PROGRAM) $(patsubst src/%,$(BUILD)/%,$(wildcard src/include/*.h)) $(SHARED_LIBRARY) $(BUILD)/libgpubench.so

# $(call write_if_changed,COMMAND): what depends on the file is rebuilt only when its text changes.
write_if_changed = mkdir -p $(@D); { $(1); } >$@.new && if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi

$(BUILD)/flags: FORCE
	@$(PKG_CONFIG) --print-errors --short-errors --exists $(PACKAGES) || \
	  { echo "A library is missing. On Debian or Ubuntu, 'make setup' installs it." >&2; exit 1; }
	@$(call write_if_changed,echo '$(CC) $(CXX) $(PREPROCESS) $(WARNINGS) $(CODE_FLAGS) $(LINK_FLAGS)')

$(BUILD)/generated/registry.h: FORCE
	@$(call write_if_changed, \
	  echo '#define EACH_COMMAND(X) $(patsubst src/cli/%_command.c,X(%),$(sort $(wildcard src/cli/*_command.c)))'; \
	  echo '#define EACH_WORKLOAD(X) $(patsubst bench/%.c,X(%),$(sort $(wildcard bench/*.c)))')

COMMIT ?= $(shell test -e .git && git describe --always --dirty --abbrev=12 --exclude='*' 2>/dev/null || echo unknown)
$(BUILD)/generated/build_facts.h: FORCE
	@$(call write_if_changed, \
	  echo '#define BUILD_VERSION "$(VERSION)"'; \
	  echo '#define BUILD_COMMIT "$(COMMIT)"'; \
	  echo '#define BUILD_FLAGS "$(subst ",\",$(CODE_FLAGS))"')

# Whatever crosses between the library and a plug-in is declared in these, so any change to them is a new version.
SEAM_HEADERS := src/include/gpubench.h src/include/gpubench_svm.h \
  $(sort $(filter-out $(addprefix src/compute/,cpu/% cuda/% providers/%),$(wildcard src/compute/*/*.h)))
$(BUILD)/generated/seam_version.h: FORCE
	@$(call write_if_changed,cat $(SEAM_HEADERS) | cksum | sed 's/\([0-9]*\).*/#define GB_SEAM_VERSION \1UL/')

$(BUILD)/generated/library_folders.h: FORCE
	@$(call write_if_changed,echo '#define LIBRARY_FOLDERS $(foreach folder, \
	  $(sort $(foreach name,$(LIBRARY_PACKAGES),$(call package_flags,--variable=libdir,$(name)))),"$(folder)"$(COMMA))')

# The program carries the paper's suite and the examples, so that it runs from any folder.
as_c_text = echo 'static const char $(1)[] ='; sed 's/["\\]/\\&/g; s/.*/"&\\n"/' $(2); echo ';'

$(BUILD)/generated/paper_suite.h: bench/suites/paper.json
	@mkdir -p $(@D)
	@{ $(call as_c_text,PAPER_SUITE,$<); } >$@

$(BUILD)/generated/examples.h: bench/examples/stencil.c bench/examples/stencil.cu
	@mkdir -p $(@D)
	@{ $(call as_c_text,C_EXAMPLE,$<); $(call as_c_text,CUDA_EXAMPLE,$(word 2,$^)); } >$@

# `gpubench run` compiles against these, as an installed one does against its own.
$(BUILD)/include/%.h: src/include/%.h
	@install -D -m 644 $< $@

# Workloads see the public headers alone.
BENCH_OBJECTS := $(call objects,$(wildcard bench/*.c bench/support/*.c))
$(BENCH_OBJECTS): private PREPROCESS := $(filter-out -Isrc -I$(BUILD)/generated,$(PREPROCESS))
$(call objects,$(wildcard bench/*.c)): private EXTRA_FLAGS = -DGB_WORKLOAD_SYMBOL=$(notdir $*)_workload

# A peak that slow code measured would flatter every share of it.
$(call objects,src/compute/cpu/peak.c): private CODE_FLAGS += -O3 -fno-sanitize=all
# Below -O2 gcc leaves AVX registers dirty around calls of exp(), which then take seven times as long.
$(call objects,bench/support/svm_kernel_sums.c): private CODE_FLAGS += $(if $(SANITIZE),-O2)

$(BUILD)/obj/%.c.o: %.c $(BUILD)/flags | $(GENERATED)
	@mkdir -p $(@D)
	$(call announce,CC)$(CC) -std=gnu11 $(PREPROCESS) $(EXTRA_FLAGS) $(WARNINGS) $(CODE_FLAGS) -MMD -MP -c $< -o $@

$(BUILD)/obj/%.cpp.o: %.cpp $(BUILD)/flags
	@mkdir -p $(@D)
	$(call announce,CXX)$(CXX) -std=c++17 $(PREPROCESS) $(WARNINGS) $(CODE_FLAGS) -MMD -MP -c $< -o $@

$(STATIC_LIBRARY): $(call objects,$(LIBRARY_SOURCES) $(BASE_SOURCES))
$(PROGRAM_ARCHIVE): $(call objects,$(filter-out src/cli/main.c,$(PROGRAM_SOURCES)))
$(BUILD)/%.a:
	$(call announce,AR)rm -f $@ && $(AR) qcs $@ $^

# The archive adds those parts of src/base that the library uses.
$(SHARED_LIBRARY): $(call objects,$(LIBRARY_SOURCES)) $(STATIC_LIBRARY)
	$(call announce,LINK)$(CC) -shared -Wl,-soname,$(@F) $(LINK_FLAGS) $^ $(LIBRARY_LIBS) -o $@

$(BUILD)/libgpubench.so: $(SHARED_LIBRARY)
	@ln -sf $(<F) $@

# It exports every public function, for the workloads that it loads.
$(PROGRAM): $(call objects,src/cli/main.c) $(PROGRAM_ARCHIVE) $(STATIC_LIBRARY)
	$(call announce,LINK)$(CXX) $(LINK_FLAGS) -rdynamic -Wl,--whole-archive $^ -Wl,--no-whole-archive $(PROGRAM_LIBS) -o $@

# Prefixes a recipe line: one short line instead of the command, unless V=1.
announce = $(if $(V),,@echo '  $(1) $@' >&2;)
