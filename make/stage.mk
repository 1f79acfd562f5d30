# The programs, and one shared object for each folder of shells/.

STAGES += stage-programs
.PHONY: stage-programs

stage-programs:
	mkdir -p $(STAGE)/bin $(STAGE)/lib/skewer/plugins
	for tool in $(notdir $(wildcard tools/*)); do install -p $(BUILT)/$$tool $(STAGE)/bin/ || exit; done
	for shell in $(notdir $(wildcard shells/*)); do \
	    install -p $(BUILT)/libskewer_$${shell}_plugin.so $(STAGE)/lib/skewer/plugins/ || exit; \
	done
