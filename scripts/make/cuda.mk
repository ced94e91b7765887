# The CUDA plug-in: src/compute's .cu files, *_cuda.c files and cuda/ folders. CUDA=no skips it.

NVCC ?= $(firstword $(shell command -v nvcc) $(wildcard $(CUDA_HOME)/bin/nvcc /usr/local/cuda/bin/nvcc))
HAVE_CUDA := $(if $(filter no,$(CUDA)),,$(NVCC))
PLUGIN := $(BUILD)/libgpubench-cuda.so

ifneq ($(HAVE_CUDA),)

CUDA_ROOT := $(abspath $(dir $(realpath $(shell command -v $(NVCC))))..)
# A distribution's toolkit lives in /usr, where the compiler already looks.
CUDA_INCLUDES := $(addprefix -isystem ,$(filter-out /usr/include,$(CUDA_ROOT)/include))
CUDA_LINK_FLAGS := $(foreach dir,$(filter-out /usr/lib64,$(CUDA_ROOT)/lib64),-L$(dir) -Wl,-rpath,$(dir))
CUDA_LIBS := -lcublas -lcufft -lcudart_static -ldl -lrt -lm

# Code for one architecture also runs on its later minor versions, and PTX on newer cards.
ifndef CUDA_ARCHS
CUDA_ARCHS := $(filter $(patsubst compute_%,%,$(shell $(NVCC) --list-gpu-arch 2>/dev/null)),75 80 90 100 120)
endif
CUDA_TARGETS := $(foreach arch,$(CUDA_ARCHS),-gencode=arch=compute_$(arch),code=sm_$(arch)) \
  -gencode=arch=compute_$(lastword $(CUDA_ARCHS)),code=compute_$(lastword $(CUDA_ARCHS))
CUDA_HOST_CXX ?= $(CXX)
NVCC_COMMAND := $(NVCC) -ccbin $(lastword $(CUDA_HOST_CXX)) -std=c++17 -O3 -lineinfo --threads 0 $(CUDA_TARGETS) \
  $(if $(WERROR),-Werror all-warnings) $(addprefix -Xcompiler=,-fPIC -fvisibility=hidden -fopenmp $(filter-out -Wshadow,$(WARNINGS))) $(NVCCFLAGS)

all: $(PLUGIN)

$(BUILD)/cuda-flags: FORCE
	@$(call write_if_changed,echo '$(NVCC_COMMAND)')

$(BUILD)/generated/cuda_facts.h: $(BUILD)/cuda-flags
	@mkdir -p $(@D)
	@scripts/check-nvcc.sh '$(NVCC)' '$(lastword $(CUDA_HOST_CXX))' '$(CUDA_ARCHS)' >$@

$(call objects,$(CUDA_SOURCES)): $(BUILD)/generated/cuda_facts.h
$(call objects,$(CUDA_SOURCES)): private EXTRA_FLAGS := $(CUDA_INCLUDES)

$(BUILD)/obj/%.cu.o: %.cu $(BUILD)/generated/cuda_facts.h
	@mkdir -p $(@D)
	$(call announce,NVCC)$(NVCC_COMMAND) -Isrc -Isrc/include -MMD -MP -c $< -o $@

# The archive lends the plug-in its own hidden copy of the helpers that both sides use.
$(PLUGIN): $(call objects,$(CUDA_SOURCES)) $(STATIC_LIBRARY)
	$(call announce,LINK)$(CXX) -shared -Wl,--exclude-libs,ALL -Wl,--no-undefined $(LINK_FLAGS) $(CUDA_LINK_FLAGS) $^ $(CUDA_LIBS) -o $@

else

.PHONY: no-plugin
all: no-plugin
no-plugin:
	@rm -f $(PLUGIN)
	$(if $(CUDA),,@echo 'nvcc was not found, so only the CPU side is built. Set NVCC to add the GPU side.' >&2)

endif
