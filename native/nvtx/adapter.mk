ADAPTERS += nvtx
$(OUT)/nvtx/%.o: FLAGS += $(if $(SANITIZE),-O0)
