# What CMake and pkg-config read to find the plugin; see docs/guides/c-and-fortran.md.

STAGES += stage-build-systems
.PHONY: stage-build-systems

stage-build-systems:
	mkdir -p $(STAGE)/lib/cmake/Skewer $(STAGE)/lib/pkgconfig
	for file in cmake/Skewer/SkewerConfig.cmake cmake/Skewer/SkewerConfigVersion.cmake pkgconfig/skewer.pc; do \
	    sed 's/@VERSION@/$(VERSION)/' tools/llvm-plugin/package/$${file##*/} > $(STAGE)/lib/$$file || exit; \
	done
