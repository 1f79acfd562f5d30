# The programs, and one shared object for each dialect and plugin that has a shell.

STAGES += stage-programs
.PHONY: stage-programs

stage-programs:
	mkdir -p $(STAGE)/bin $(STAGE)/lib/skewer/plugins
	for tool in skewer skewer-opt; do install -p $(BUILT)/$$tool $(STAGE)/bin/ || exit; done
	for shell in $(notdir $(patsubst %/shell,%,$(wildcard dialects/*/shell plugins/*/shell))); do \
	    install -p $(BUILT)/libskewer_$${shell}_plugin.so $(STAGE)/lib/skewer/plugins/ || exit; \
	done
