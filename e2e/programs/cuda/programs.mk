# `make cuda CUDA_INCLUDE=DIR` builds these, on NVIDIA's headers.
CUDA_FLAGS = -std=c++20 $(FLAGS) -O0 -isystem $(CUDA_INCLUDE)

.PHONY: cuda
cuda: $(OUT)/programs/cuda $(OUT)/programs/toolkit/lib64/libcupti.so.13

$(OUT)/programs/cuda: cuda/work.cc $(OUT)/programs/libcuda.so.1 $(HEADERS)
	$(CXX) $(CUDA_FLAGS) $< $(@D)/libcuda.so.1 -Wl,-rpath,'$$ORIGIN' -ldl -o $@

$(OUT)/programs/libcuda.so.1: cuda/driver.cc cuda/stand_in.h | $(OUT)/programs
	$(CXX) $(CUDA_FLAGS) -Wno-missing-field-initializers -shared -fPIC -Wl,-soname,$(@F) $< -ldl -o $@

$(OUT)/programs/toolkit/lib64/libcupti.so.13: cuda/cupti.cc cuda/stand_in.h cuda/layout_check.h ../../native/cuda/vendor.h
	@mkdir -p $(@D)
	$(CXX) $(CUDA_FLAGS) -shared -fPIC -Wl,-soname,$(@F) $< -o $@
