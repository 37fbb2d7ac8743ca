ADAPTERS += rocm

ROCM_BACKENDS := $(call objects,rocm/roctracer) $(call objects,rocm/rocprofiler)
$(OUT)/libwarpline-rocm.so: $(ROCM_BACKENDS)

all: $(OUT)/libwarpline-rocm-preload.so
$(OUT)/libwarpline-rocm-preload.so: $(call objects,rocm/preload)
	$(CXX) $(FLAGS) $(LINK) $^ -ldl -o $@.partial && mv $@.partial $@

-include $(wildcard $(OUT)/rocm/*/*.d)
