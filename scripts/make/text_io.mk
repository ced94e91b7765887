# make bench-text: the text reader and writer against NumPy's. It needs 3 GB in TMPDIR.

.PHONY: bench-text
bench-text: $(BUILD)/text_io
	$(PYTHON) bench/peers/text_io.py $< $(TEXT_IO_FLAGS)

$(BUILD)/text_io: $(call objects,bench/peers/text_io.c) $(PROGRAM_ARCHIVE) $(STATIC_LIBRARY)
	$(call announce,LINK)$(CXX) $(LINK_FLAGS) $^ $(PROGRAM_LIBS) -o $@
