ifeq ($(SANITIZE),)
all: $(OUT)/programs/old-dispatcher
endif

$(OUT)/programs/old-dispatcher: sycl/old_dispatcher.cc | $(OUT)/programs
	$(CXX) -std=c++20 $(FLAGS) $< -o $@

# A stand-in for the Unified Runtime, in one library with its program. That of "built-in" exports none of it.
UR := $(OUT)/programs/ur
UR_OBJECTS := $(UR)/stand_in_runtime.o $(UR)/stand_in_program.o
all: $(UR)/shared $(if $(SANITIZE),,$(UR)/built-in)

$(UR_OBJECTS): $(UR)/%.o: sycl/%.cc sycl/stand_in.h ../../native/sycl/ur.h ../../native/sycl/xpti.h $(HEADERS)
	mkdir -p $(@D) && $(CXX) -std=c++20 $(FLAGS) -O0 -fPIC -c $< -o $@

$(UR)/built-in: EXPORTS := -Wl,--version-script=sycl/built_in.map
$(UR)/shared $(UR)/built-in: $(UR_OBJECTS)
	$(CXX) $(FLAGS) -shared -Wl,-soname,lib$(@F).so $(EXPORTS) $^ -ldl -o $(@D)/lib$(@F).so
	$(CXX) $(FLAGS) $(@D)/lib$(@F).so -Wl,-rpath,'$$ORIGIN' -o $@

# `make sycl-program DPCPP=DIR` needs the DPC++ toolchain, and Level Zero's headers.
sycl-program: $(OUT)/programs/sycl $(OUT)/programs/level-zero-driver.so $(OUT)/programs/own-new.so

$(OUT)/programs/level-zero-driver.so: sycl/level_zero_driver.cc
$(OUT)/programs/own-new.so: sycl/own_new.cc
$(OUT)/programs/level-zero-driver.so $(OUT)/programs/own-new.so: | $(OUT)/programs
	$(CXX) -std=c++20 $(FLAGS) -O0 -shared -fPIC $^ -o $@

$(OUT)/programs/sycl: sycl/sycl.cc sycl/abi.h ../../native/sycl/xpti.h ../../native/sycl/words.h $(HEADERS) | $(OUT)/programs
	ICPXCFG=$(DPCPP)/bin/x86_64-conda-linux-gnu-icpx.cfg $(DPCPP)/bin/icpx -fsycl -O0 -Xarch_host -gline-tables-only \
	  -Wall -Wextra -Wno-deprecated-declarations -Wno-invalid-offsetof -Wno-unused-function -DSYCL_DISABLE_IMAGE_ASPECT_WARNING \
	  -I../../native/recorder/include -isystem $(DPCPP)/include $< -o $@ -ldl -pthread -Wl,--enable-new-dtags,-rpath,$(DPCPP)/lib

sycl-program: $(OUT)/programs/sycl-pair
$(OUT)/programs/sycl-pair: sycl/pair.cc pair_loop.h $(HEADERS) | $(OUT)/programs
	ICPXCFG=$(DPCPP)/bin/x86_64-conda-linux-gnu-icpx.cfg $(DPCPP)/bin/icpx -fsycl -std=c++20 -O1 -Wall -Wextra -Wno-unused-function \
	  -I../../native/recorder/include -isystem $(DPCPP)/include $< -o $@ -ldl -pthread -Wl,--enable-new-dtags,-rpath,$(DPCPP)/lib

# The same program for the Unified Runtime of each release, on that release's headers.
sycl-program: $(addprefix $(UR)/,dpcpp dpcpp-2025.1 dpcpp-2025.2)
$(UR)/dpcpp $(UR)/dpcpp-2025.1 $(UR)/dpcpp-2025.2: $(UR)/%: sycl/ur_program.cc $(HEADERS)
	mkdir -p $(@D) && $(CXX) -std=c++20 $(FLAGS) -O0 -Wno-missing-field-initializers -isystem $(dir $(DPCPP))$*/include \
	  $< $(dir $(DPCPP))$*/lib/libur_loader.so.0 -Wl,--allow-shlib-undefined -o $@
