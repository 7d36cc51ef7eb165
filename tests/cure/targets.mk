# Does asking again cure a real model's loop? This needs `llama-server` on the PATH, and the Hugging Face hub.
.PHONY: cure

cure: .venv/.cure
	@$(BIN)/python -m tests.cure.compare $(ARGS)

.venv/.cure: $(READY)
	$(BIN)/pip install -q gguf huggingface_hub ml_dtypes safetensors
	touch $@
