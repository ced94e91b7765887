# make reference-report: renders what the README shows of the reference run.

REFERENCE := results/h100
README_FIGURE := fft-f32-speedup.svg

.PHONY: reference-report
reference-report: all
	$(PROGRAM) report $(REFERENCE)/results.json --output $(REFERENCE)/report.md --out $(BUILD)/reference
	cp $(addprefix $(BUILD)/reference/,report.html $(README_FIGURE)) $(REFERENCE)
	GPUBENCH_BUILD=$(BUILD) scripts/headline.py $(REFERENCE)/results.json >$(BUILD)/reference/headline.md
	sed -i -e '/<!-- headline -->/r $(BUILD)/reference/headline.md' -e '/<!-- headline -->/,/<!-- \/headline -->/{/^|/d}' README.md
