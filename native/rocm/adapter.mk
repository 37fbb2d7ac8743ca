ADAPTERS += rocm

all: $(OUT)/libwarpline-rocm-preload.so
$(OUT)/libwarpline-rocm-preload.so: $(call objects,rocm/preload)
	$(CXX) $(FLAGS) $(LINK) $^ -ldl -o $@.partial && mv $@.partial $@

# Under a sanitizer, optimising would take far longer than the tests run.
$(OUT)/rocm/%.o: FLAGS += $(if $(SANITIZE),-O0)
