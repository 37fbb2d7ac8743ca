# `make nvtx CUDA_INCLUDE=DIR` builds these, on NVIDIA's headers.
NVTX_FLAGS = -std=c++20 $(FLAGS) -O0 -isystem $(CUDA_INCLUDE)

.PHONY: nvtx
nvtx: $(OUT)/programs/nvtx

$(OUT)/programs/nvtx: nvtx/ranges.cc nvtx/abi_check.cc ../../native/nvtx/abi.h $(OUT)/programs/libnvtx-user.so $(HEADERS)
	$(CXX) $(NVTX_FLAGS) $(filter %.cc,$^) -L$(@D) -lnvtx-user -Wl,-rpath,'$$ORIGIN' -ldl -o $@

$(OUT)/programs/libnvtx-user.so: nvtx/library.c | $(OUT)/programs
	$(CC) $(FLAGS) -isystem $(CUDA_INCLUDE) -shared -fPIC $< -ldl -o $@
