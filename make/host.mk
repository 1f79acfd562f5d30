# The plugin for clang, flang and opt; see docs/guides/c-and-fortran.md. Its tests are in lit-tests/host.

STAGES += stage-host
.PHONY: stage-host

stage-host:
	install -D -p $(BUILT)/libskewer_host.so $(STAGE)/lib/skewer/libskewer_llvm.so
