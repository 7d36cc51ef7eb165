# The TypeScript adapters: their types against the hosts' own, the linter, and the client's tests.
TS := tests/typescript
TS_READY := $(TS)/node_modules/.package-lock.json
TS_SOURCES := clients/typescript clients/pi clients/opencode $(wildcard clients/claude-code/*.ts) $(wildcard $(TS)/*.ts)

.PHONY: lint-ts test-ts

lint-ts: $(TS_READY) host-pi
	$(WITH_NODE) $(TS)/node_modules/.bin/tsc --project $(TS)
	$(WITH_NODE) $(TS)/node_modules/.bin/biome check --error-on-warnings --indent-style=space --line-width=110 $(TS_SOURCES)

test-ts: $(READY) $(NODE)
	$(NODE) --disable-warning=MODULE_TYPELESS_PACKAGE_JSON --test --test-timeout=120000 $(wildcard $(TS)/*.test.ts)

test-pi test-hosts: test-ts

$(TS_READY): $(TS)/package-lock.json | $(NODE)
	$(WITH_NODE) npm ci --prefix $(TS) --ignore-scripts --no-audit --no-fund --loglevel=error
