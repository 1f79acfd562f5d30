TESTS += demo
.PHONY: demo

demo: compile stage-programs
	@examples/demo/run $(STAGE)/bin/skewer
