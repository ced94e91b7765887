# The bare library loops that bench/peers/dense.py holds gpubench against.

.PHONY: peers
peers: all $(BUILD)/peers/bare_cpu $(if $(HAVE_CUDA),$(BUILD)/peers/bare_cuda)

$(call objects,bench/peers/bare_cuda.c): private EXTRA_FLAGS := $(CUDA_INCLUDES)
$(BUILD)/peers/bare_cpu: private PEER_LIBS := -ldl
$(BUILD)/peers/bare_cuda: private PEER_LIBS := $(CUDA_LINK_FLAGS) $(CUDA_LIBS)

$(BUILD)/peers/bare_%: $(call objects,bench/peers/bare_%.c bench/peers/bare.c)
	@mkdir -p $(@D)
	$(call announce,LINK)$(CXX) $(LINK_FLAGS) $^ $(PEER_LIBS) -o $@

# And those of bench/peers/algebra.py.
peers: $(BUILD)/peers/bare_algebra_cpu $(if $(HAVE_CUDA),$(BUILD)/peers/bare_algebra_cuda)
$(BUILD)/peers/bare_algebra_cpu $(BUILD)/peers/bare_algebra_cuda: $(call objects,bench/peers/bare_algebra.c)
$(call objects,bench/peers/bare_algebra_cuda.c): private EXTRA_FLAGS := $(CUDA_INCLUDES)
$(BUILD)/peers/bare_algebra_cpu: private PEER_LIBS := -ldl
$(BUILD)/peers/bare_algebra_cuda: private PEER_LIBS := $(CUDA_LINK_FLAGS) -lcusolver -lcusparse $(CUDA_LIBS)
