# These need Chromium: on the PATH as `chromium`, or named in $CHROMIUM.
PLAYWRIGHT := .venv/.playwright

.PHONY: test-browser picture bench-page

test-browser: $(PLAYWRIGHT)
	$(BIN)/pytest -q tests/browser

picture: $(PLAYWRIGHT)
	$(BIN)/python -m tests.browser.picture docs/report.png

bench-page: $(PLAYWRIGHT)
	$(BIN)/python -m tests.browser.speed

$(PLAYWRIGHT): $(READY)
	$(BIN)/pip install -q playwright
	touch $@
