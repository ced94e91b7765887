# make install, make uninstall [PREFIX=/usr/local] [DESTDIR=]     make dist
# The folders below PREFIX are fixed, since the plug-in is found relative to the program or library.

PREFIX ?= /usr/local
# Some shells leave the ~ in PREFIX=~/.local alone.
WHOLE_PREFIX = $(if $(filter /% ~/%,$(firstword $(PREFIX))),,$(CURDIR)/)$(patsubst ~/%,$(HOME)/%,$(PREFIX))
INTO = "$(DESTDIR)$(WHOLE_PREFIX)"
PUBLIC_HEADERS := $(wildcard src/include/*.h)
# The stored runs of `report --against NAME`.
REFERENCE_RUNS := $(wildcard results/h*/*.json)
SUITES := $(wildcard bench/suites/*.json)
DOC_FOLDERS := examples schemas
DIST_NAME := gpubench-$(VERSION)

# git archive writes the commit into this file, so a build from a tarball can still name it.
ARCHIVED_COMMIT := $(shell grep -x '[0-9a-f]*' scripts/install/commit | cut -c 1-12)
ifneq ($(ARCHIVED_COMMIT),)
COMMIT := $(ARCHIVED_COMMIT)
endif

.PHONY: install uninstall dist

# The manual page and the pkg-config file go straight to their places, so that `sudo make install`
# adds no file of root's to the build folder.
install: all
	install -D -m 755 -t $(INTO)/bin $(PROGRAM)
	install -D -m 755 -t $(INTO)/lib $(SHARED_LIBRARY)
	ln -sf $(notdir $(SHARED_LIBRARY)) $(INTO)/lib/libgpubench.so
	$(if $(HAVE_CUDA),install -D -m 755 -t $(INTO)/lib/gpubench $(PLUGIN),rm -f $(INTO)/lib/gpubench/$(notdir $(PLUGIN)))
	install -D -m 644 -t $(INTO)/include $(PUBLIC_HEADERS)
	install -D -m 644 -t $(INTO)/share/doc/gpubench $(wildcard README.md docs/*.md)
	for folder in $(DOC_FOLDERS); do install -D -m 644 -t $(INTO)/share/doc/gpubench/$$folder docs/$$folder/* || exit 1; done
	install -D -m 644 -t $(INTO)/share/gpubench/suites $(SUITES)
	for run in $(REFERENCE_RUNS); do install -D -m 644 $$run $(INTO)/share/gpubench/$$run || exit 1; done
	install -D -m 644 scripts/install/completion.bash $(INTO)/share/bash-completion/completions/gpubench
	scripts/install/pkg-config.sh "$(WHOLE_PREFIX)" $(VERSION) | install -D -m 644 /dev/stdin $(INTO)/lib/pkgconfig/gpubench.pc
	page=$$(scripts/install/man-page.sh $(PROGRAM) $(VERSION)) && \
	  printf '%s\n' "$$page" | install -D -m 644 /dev/stdin $(INTO)/share/man/man1/gpubench.1

uninstall:
	rm -f $(addprefix $(INTO)/,bin/gpubench $(addprefix include/,$(notdir $(PUBLIC_HEADERS))) \
	  lib/libgpubench.so lib/$(notdir $(SHARED_LIBRARY)) lib/gpubench/$(notdir $(PLUGIN)) lib/pkgconfig/gpubench.pc \
	  $(addprefix share/gpubench/,$(REFERENCE_RUNS) $(SUITES:bench/%=%)) $(DOC_FOLDERS:%=share/doc/gpubench/%/*) \
	  share/doc/gpubench/*.md share/bash-completion/completions/gpubench share/man/man1/gpubench.1)
	for folder in $(addprefix $(INTO)/,lib/gpubench $(DOC_FOLDERS:%=share/doc/gpubench/%) share/doc/gpubench \
	  share/gpubench/results/* share/gpubench/results share/gpubench/suites share/gpubench); do \
	  test ! -d "$$folder" || rmdir --ignore-fail-on-non-empty "$$folder"; done

dist:
	@test -e .git || { echo 'make dist packs the last commit, so it needs a git checkout.' >&2; exit 1; }
	@git diff --quiet HEAD || echo 'Uncommitted changes are left out of the tarball.' >&2
	@mkdir -p $(BUILD)
	git archive --prefix=$(DIST_NAME)/ --output=$(BUILD)/$(DIST_NAME).tar.gz HEAD
