# The CUDA plug-in: src/compute's .cu files, *_cuda.c files and cuda/ folders. CUDA=no skips it.

NVCC ?= $(firstword $(shell command -v nvcc) $(wildcard $(CUDA_HOME)/bin/nvcc /usr/local/cuda/bin/nvcc))
HAVE_CUDA := $(if $(filter no,$(CUDA)),,$(NVCC))
PLUGIN := $(BUILD)/libgpubench-cuda.so

ifneq ($(HAVE_CUDA),)

# nvcc knows where its headers are, whatever the layout. NVIDIA's HPC SDK keeps cuBLAS and cuFFT in a twin of that
# folder. A distribution's toolkit names none, since it lives in /usr.
NVCC_HEADERS := $(realpath $(shell $(NVCC) --dryrun -E -x cu /dev/null 2>&1 | sed -n 's/^.. INCLUDES="*-I\([^" ]*\).*/\1/p'))
CUDA_HEADERS := $(filter-out /usr/include,$(NVCC_HEADERS) \
  $(filter-out $(NVCC_HEADERS),$(wildcard $(subst /cuda/,/math_libs/,$(NVCC_HEADERS)))))
CUDA_INCLUDES := $(addprefix -isystem ,$(CUDA_HEADERS))
CUDA_LINK_FLAGS := $(foreach dir,$(CUDA_HEADERS),$(foreach lib,$(firstword $(realpath $(dir)/../lib64 $(dir)/../lib)),-L$(lib) -Wl,-rpath,$(lib)))
CUDA_LIBS := -lcublas -lcufft -lcudart_static -ldl -lrt -lm

ifndef CUDA_ARCHS
CUDA_ARCHS := $(filter $(patsubst compute_%,%,$(shell $(NVCC) --list-gpu-arch 2>/dev/null)),60 70 75 80 90 100 120)
endif
# Each comes with its PTX, from which the driver compiles for any later card, such as 8.7 or 11.0.
# No kernel uses a feature beyond 9.0, so later cards share its PTX, which shortens the build.
ptx_for = compute_$(if $(filter 10% 11% 12%,$(1)),90,$(1))
cuda_targets = $(sort $(foreach arch,$(1),$(addprefix -gencode=arch=$(call ptx_for,$(arch))$(COMMA)code=,sm_$(arch) $(call ptx_for,$(arch)))))
CUDA_TARGETS := $(call cuda_targets,$(CUDA_ARCHS))
# The SVM's kernels need 7.5. On an older card they are never launched.
$(BUILD)/obj/src/compute/svm/%.cu.o: private CUDA_TARGETS := $(call cuda_targets,$(or $(filter-out 3% 5% 6% 70 72,$(CUDA_ARCHS)),75))
CUDA_HOST_CXX ?= $(CXX)
NVCC_COMMAND := $(NVCC) -ccbin $(lastword $(CUDA_HOST_CXX)) -std=c++17 -O3 -lineinfo --threads 0 -Wno-deprecated-gpu-targets $(CUDA_INCLUDES) \
  $(if $(WERROR),-Werror all-warnings) $(addprefix -Xcompiler=,-fPIC -fvisibility=hidden -fopenmp $(filter-out -Wshadow,$(WARNINGS))) $(NVCCFLAGS)

all: $(PLUGIN)

$(BUILD)/cuda-flags: FORCE
	@$(call write_if_changed,echo '$(NVCC_COMMAND) $(CUDA_TARGETS)')

$(BUILD)/generated/cuda_facts.h: $(BUILD)/cuda-flags
	@mkdir -p $(@D)
	@scripts/check-nvcc.sh '$(NVCC)' '$(lastword $(CUDA_HOST_CXX))' '$(CUDA_ARCHS)' $(CUDA_INCLUDES) >$@

$(call objects,$(CUDA_SOURCES)): $(BUILD)/generated/cuda_facts.h
$(call objects,$(CUDA_SOURCES)): private EXTRA_FLAGS := $(CUDA_INCLUDES)

$(BUILD)/obj/%.cu.o: %.cu $(BUILD)/generated/cuda_facts.h
	@mkdir -p $(@D)
	$(call announce,NVCC)$(NVCC_COMMAND) $(CUDA_TARGETS) -Isrc -Isrc/include -MMD -MP -c $< -o $@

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
