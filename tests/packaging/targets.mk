.PHONY: test-packaging

test-packaging: $(READY) host-pi
	$(BIN)/pytest -q tests/packaging
