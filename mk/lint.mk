# `make lint` checks every C file and shell script of the project; `make format` mends the layout.
# Each C file has a stamp, so that a second run looks only at what has changed.
LINT_FIND = cd $(srcdir) && find src tests bench examples
LINT_C = $$($(LINT_FIND) -name '*.c' -print)
# Not the *.def tables, whose rows are laid out by hand.
LINT_H = $$($(LINT_FIND) -name '*.h' -print -o -name '*.cpp' -print)
# shellcheck does not know zsh.  A tarball has no .ci.
LINT_SHELL = bootstrap share/setup-env.sh.in share/completion.bash.in \
	$$($(LINT_FIND) $(if $(wildcard $(srcdir)/.ci),.ci) -type f -exec grep -lE '^\#!.*[/ ](ba)?sh$$' {} +)
TIDY_FLAGS = $(DEFS) -I. $(HWINFO_CPPFLAGS) $(SYMBOLS_CPPFLAGS) $(ZYDIS_CPPFLAGS) $(ROCM_SMI_CPPFLAGS) $(MPI_LINT_FLAGS) \
	$(patsubst %,-isystem %,$(wildcard $(srcdir)/build/conda/cuda/targets/*/include)) \
	-I$(srcdir)/src/libpreload -I$(srcdir)/tests $(CPPFLAGS) -std=gnu11
# How many states of each function the analyser explores.  Its default, 225000, takes many times
# as long, and is left to release-check.
TIDY_STATES = 10000
TIDY_FLAGS += -Xclang -analyzer-config -Xclang max-nodes=$(TIDY_STATES)
# Huge pages for the analyser's heap save it most of its page faults.
TIDY_ENV = GLIBC_TUNABLES=glibc.malloc.hugetlb=1:glibc.malloc.top_pad=16777216

.PHONY: lint lint-format lint-layers lint-tidy lint-shell lint-python lint-script format
lint: lint-format lint-layers lint-shell lint-python lint-script lint-tidy

lint-python:
	mypy --strict --cache-dir=lint/mypy $(srcdir)/bench $(srcdir)/python

lint-script:
	tsc --allowJs --checkJs --strict --noEmit --target es2020 --skipLibCheck \
		$(srcdir)/src/output/html/page.js $(srcdir)/src/output/html/flame.js

lint-layers:
	cd $(srcdir)/src && $(AWK) -f ../mk/layers.awk $$(find . -name '*.[ch]' -o -name '*.def')

lint-format:
	files="$(LINT_C) $(LINT_H)" && cd $(srcdir) && clang-format --dry-run --Werror $$files

format:
	files="$(LINT_C) $(LINT_H)" && cd $(srcdir) && clang-format -i $$files

lint-shell:
	files="$(LINT_SHELL)" && cd $(srcdir) && shellcheck $$files

lint-tidy: config.h
	@$(MKDIR_P) lint && (echo $(TIDY_STATES) && cd $(srcdir) && cat .clang-tidy $$(find src tests bench \
		-name '*.h' -o -name '*.def' | sort)) | cksum >lint/headers.new
	@cmp -s lint/headers.new lint/headers || cp lint/headers.new lint/headers
	@$(MAKE) $(AM_MAKEFLAGS) -s $$(for file in $(LINT_C); do echo "lint/$$file.ok"; done)

lint/%.ok: $(srcdir)/% lint/headers
	@echo "  TIDY     $*"
	@$(MKDIR_P) $(@D)
	@$(TIDY_ENV) clang-tidy --quiet $< -- $(TIDY_FLAGS) >$@.log 2>&1 || { cat $@.log; exit 1; }
	@mv $@.log $@

EXTRA_DIST += mk/layers.awk
CLEAN_DIRECTORIES += lint
