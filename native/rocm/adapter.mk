ADAPTERS += rocm

all: $(OUT)/libwarpline-rocm-preload.so
$(OUT)/libwarpline-rocm-preload.so: $(call objects,rocm/preload)
	$(CXX) $(FLAGS) $(LINK) $^ -ldl -o $@.partial && mv $@.partial $@
