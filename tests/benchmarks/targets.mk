# Speed, memory and accuracy; docs/benchmarks.md has the method. PEERS=1 adds other loop guards.
PEER_PINS := tests/benchmarks/peers/pins
PEER_NAMES := $(basename $(notdir $(wildcard $(PEER_PINS)/*)))
WITH_PEERS := $(filter 1,$(PEERS))
PEERS_READY := $(if $(WITH_PEERS),$(PEER_NAMES:%=.tools/peers/%/.ready))
PEERS_FLAG := $(if $(WITH_PEERS),--peers)

.PHONY: bench soak accuracy accuracy-errors bench-hooks bench-scan bench-proxy soak-proxy

bench: $(READY) $(PEERS_READY)
	@$(BIN)/python -m tests.benchmarks.cost $(PEERS_FLAG) $(ARGS)

soak: $(READY)
	@$(BIN)/python -m tests.benchmarks.soak $(ARGS)

accuracy: $(READY) $(PEERS_READY)
	$(if $(CORPUS),,$(error Give CORPUS=path, the folder that holds runs/))
	@$(BIN)/python -m tests.benchmarks.accuracy "$(CORPUS)" $(if $(CASES),--cases "$(CASES)") \
		$(if $(DISPUTED),--disputed "$(DISPUTED)") $(if $(filter 1,$(LIST)),--list) $(PEERS_FLAG) $(ARGS)
	$(if $(ERRORS),@printf '\n## Provider errors\n\n' && $(BIN)/python tests/benchmarks/errors.py "$(ERRORS)")

accuracy-errors: $(READY)
	$(if $(ERRORS),,$(error Give ERRORS=path, a file of labelled provider errors))
	@$(BIN)/python tests/benchmarks/errors.py "$(ERRORS)"

bench-hooks: $(READY)
	@$(BIN)/python -m tests.benchmarks.hook_cost $(ARGS)

bench-scan: $(READY)
	@$(BIN)/python -m tests.benchmarks.scan_scale $(ARGS)

bench-proxy: $(READY) .tools/litellm/.ready
	@$(BIN)/python -m tests.benchmarks.proxy.cost

soak-proxy: $(READY)
	@$(BIN)/python -m tests.benchmarks.proxy.soak $(ARGS)

# No install script runs, so nothing but the registry is reached.
# With `--prefix`, npm ignores `overrides` when the path holds a link.
.tools/peers/%/.ready: $(PEER_PINS)/%.json | .tools/node/bin/node
	rm -rf $(@D) && mkdir -p $(@D) && cp $< $(@D)/package.json
	cd $(@D) && $(WITH_NODE) npm install $(AS_OF) --ignore-scripts --no-audit --no-fund --no-package-lock --loglevel=error
	touch $@

.tools/peers/%/.ready: $(PEER_PINS)/%.txt
	sh tests/benchmarks/peers/make-venv.sh "$(CURDIR)/$(@D)"
	$(@D)/bin/python -m pip install -q --disable-pip-version-check --no-compile -r $<
	touch $@
