# These need Chromium: on the PATH as `chromium`, or named in $CHROMIUM.
PLAYWRIGHT := .venv/.playwright

.PHONY: test-browser picture

test-browser: $(PLAYWRIGHT)
	$(BIN)/pytest -q tests/browser

picture: $(PLAYWRIGHT)
	$(BIN)/python -m tests.browser.picture docs/report.png

$(PLAYWRIGHT): $(READY)
	$(BIN)/pip install -q playwright
	touch $@
