# The released agent hosts, installed into .tools/ and run against a scripted model on loopback.
HOSTS := pi claude-code codex gemini opencode copilot
NODE := .tools/node/bin/node
WITH_NODE := PATH="$(CURDIR)/.tools/node/bin:$$PATH"
# A pin does not hold a package's own dependencies, so a date does. Move it on with the pins.
AS_OF := --before=2026-12-27

.PHONY: test-hosts test-pi hosts $(HOSTS:%=host-%)

test-hosts: $(READY) hosts
	$(BIN)/pytest -q tests/hosts

test-pi: $(READY) host-pi
	$(BIN)/pytest -q tests/hosts -m pi

# Pi's tests again, on the oldest release that is supported.
.PHONY: test-pi-oldest
test-pi-oldest: $(READY) .tools/pi-oldest/package.json
	OLDEST_HOSTS=1 $(BIN)/pytest -q tests/hosts -m pi

# The same for the hosts that hooks guard, but for their terminal interfaces, whose wording changes.
.PHONY: test-hooks-oldest
test-hooks-oldest: $(READY) $(foreach it,claude-code codex copilot gemini,.tools/$(it)-oldest/package.json)
	OLDEST_HOSTS=1 $(BIN)/pytest -q tests/hosts/test_hook_hosts.py -k 'not terminal and not notice'
	OLDEST_HOSTS=1 $(BIN)/pytest -q tests/hosts/test_*_hooks.py -k 'corrected or healthy or trusted'

test-hosts: test-pi-oldest test-hooks-oldest

hosts: $(HOSTS:%=host-%)

$(HOSTS:%=host-%): host-%: .tools/%/package.json

$(NODE):
	sh tests/hosts/rig/install-node.sh "$(CURDIR)/.tools/node"

# The folder gets its name last, so that an interrupted install is tried again.
.tools/%/package.json: tests/hosts/rig/pins/%.json | $(NODE)
	rm -rf $(@D) && mkdir -p $(@D).partial && cp $< $(@D).partial/package.json
	$(WITH_NODE) npm install --prefix $(@D).partial $(AS_OF) --no-audit --no-fund --no-package-lock --loglevel=error
	mv $(@D).partial $(@D)

.PHONY: test-editors
test-editors: $(READY) .tools/vscode-jsonrpc/package.json
	$(BIN)/pytest -q tests/hosts/test_editor_example.py

test-hosts: .tools/vscode-jsonrpc/package.json

# Agents that only the proxy can guard.
.PHONY: test-proxy-hosts
PROXIED := host-qwen host-aider host-frameworks
.PHONY: $(PROXIED)

host-qwen: .tools/qwen/package.json
host-aider host-frameworks: host-%: .tools/%/.ready

test-hosts: $(PROXIED)

test-proxy-hosts: $(READY) $(PROXIED) hosts
	$(BIN)/pytest -q tests/hosts/test_proxy.py

.tools/%/.ready: tests/hosts/rig/pins/%.txt
	$(PYTHON) -m venv --clear $(@D)
	$(@D)/bin/pip install -q -r $<
	touch $@
