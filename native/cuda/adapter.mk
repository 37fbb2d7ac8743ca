# The first toolkit with usable CUPTI headers. Debian's are in /usr/include, which needs no flag.
CUDA_ROOTS := $(CUDA_HOME) $(CUDA_PATH) $(patsubst %/bin/nvcc,%,$(realpath $(shell command -v nvcc))) \
  $(CONDA_PREFIX) /usr/local/cuda /usr
cudaIncludes = $(addprefix -isystem ,$(filter-out /usr/include, \
  $(wildcard $(1)/include $(1)/targets/$(shell uname -m)-linux/include $(1)/targets/sbsa-linux/include $(1)/extras/CUPTI/include)))
firstCudaRoot = $(if $(1),$(if $(call compiles,cuda/vendor.h,$(call cudaIncludes,$(firstword $(1)))),$(firstword $(1)), \
  $(call firstCudaRoot,$(wordlist 2,$(words $(1)),$(1)))))
CUDA_ROOT := $(strip $(call firstCudaRoot,$(CUDA_ROOTS)))

ifneq ($(CUDA_ROOT),)
ADAPTERS += cuda
CUDA_FLAGS := $(call cudaIncludes,$(CUDA_ROOT))
$(OUT)/cuda/%.o: FLAGS += $(CUDA_FLAGS) -I$(OUT)/cuda

# The names of results come from the headers, since a CUPTI callback must not call CUDA to ask for them.
$(OUT)/cuda/functions.o: $(OUT)/cuda/results.inc
$(OUT)/cuda/results.inc: cuda/adapter.mk
	@mkdir -p $(@D)
	$(CXX) $(CUDA_FLAGS) -E -xc++ cuda/vendor.h -w | \
	  sed -nE 's/^ *(CUDA_ERROR_\w+|cudaError\w+) *= *[0-9].*/RESULT(\1)/p' > $@
endif
