.PHONY: test-packaging

test-packaging: $(READY)
	$(BIN)/pytest -q tests/packaging
