# What makes an installed timem known to a shell, to Environment Modules and to pkg-config.
pkgdata_DATA = share/setup-env.sh
pkgconfig_DATA = share/timem.pc

# Modules takes the file's name for the version.
modulefile_DATA = share/$(VERSION)
share/$(VERSION): share/modulefile
	$(AM_V_GEN)cp share/modulefile $@

# bash-completion loads the file that has a program's name.
bashcompletiondir = $(datadir)/bash-completion/completions
bashcompletion_DATA = $(addprefix share/bash/,$(bin_PROGRAMS))
zshcompletiondir = $(datadir)/zsh/site-functions
zshcompletion_DATA = share/zsh/_timem

CLEANFILES += $(modulefile_DATA) $(bashcompletion_DATA) $(zshcompletion_DATA)
EXTRA_DIST += share/completion.bash.in share/completion.zsh.in

# The completions take the options from --help, and these names from the tables.
COMPLETION_TABLES = src/record/metrics.def src/base/modules.def
TABLE_NAMES = $(AWK) -F '"' '/^(METRIC|MODULE)\(/ { printf "%s%s", count++ ? " " : "", $$2 }'
MAKE_COMPLETION = $(MKDIR_P) $(@D) && $(SED) -e 's|[@]PROGRAMS@|$(strip $(bin_PROGRAMS))|' \
	-e "s|[@]METRICS@|$$($(TABLE_NAMES) $(srcdir)/src/record/metrics.def)|" \
	-e "s|[@]MODULES@|$$($(TABLE_NAMES) $(srcdir)/src/base/modules.def)|" $< >$@.tmp && \
	mv $@.tmp $@

share/bash/%: share/completion.bash.in $(COMPLETION_TABLES) Makefile
	$(AM_V_GEN)$(MAKE_COMPLETION)

share/zsh/_timem: share/completion.zsh.in $(COMPLETION_TABLES) Makefile
	$(AM_V_GEN)$(MAKE_COMPLETION)
