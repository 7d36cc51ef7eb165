FUZZ_SECONDS ?= 60

.PHONY: fuzz

# Each target keeps its corpus, and the input of any crash, in .tools/fuzz/.
fuzz: $(READY)
	$(BIN)/pip install -q atheris
	for target in envelope framing readers; do \
		mkdir -p .tools/fuzz/$$target && \
		$(BIN)/python -m tests.fuzz.$$target .tools/fuzz/$$target \
			-artifact_prefix=.tools/fuzz/ -max_total_time=$(FUZZ_SECONDS) -timeout=10 || exit 1; \
	done
