ifeq ($(SANITIZE),)
all: $(OUT)/programs/old-dispatcher
endif

$(OUT)/programs/old-dispatcher: sycl/old_dispatcher.cc | $(OUT)/programs
	$(CXX) -std=c++20 $(FLAGS) $< -o $@

# `make sycl-program DPCPP=DIR` needs the DPC++ toolchain.
sycl-program: $(OUT)/programs/sycl

$(OUT)/programs/sycl: sycl/sycl.cc sycl/abi.h ../../native/sycl/xpti.h ../../native/sycl/words.h $(HEADERS) | $(OUT)/programs
	ICPXCFG=$(DPCPP)/bin/x86_64-conda-linux-gnu-icpx.cfg $(DPCPP)/bin/icpx -fsycl -O0 -Xarch_host -gline-tables-only \
	  -Wall -Wextra -Wno-deprecated-declarations -Wno-invalid-offsetof -Wno-unused-function -DSYCL_DISABLE_IMAGE_ASPECT_WARNING \
	  -I../../native/recorder/include -isystem $(DPCPP)/include $< -o $@ -ldl -pthread -Wl,--enable-new-dtags,-rpath,$(DPCPP)/lib
