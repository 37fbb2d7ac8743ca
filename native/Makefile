# The libraries that are loaded into a recorded program. `make OUT=DIR SANITIZE=thread` builds them for tests.
OUT ?= build
SANITIZE ?=

FLAGS := -std=c++20 -O2 -g1 -fPIC -fno-plt -fno-semantic-interposition -pthread -fvisibility=hidden -fno-exceptions -MMD \
  -Wall -Wextra -Wno-missing-field-initializers $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all,-flto=auto) $(CXXFLAGS)

# The program may need a newer C++ library than the system's, so these bring their own and export none of it.
LINK := -shared -Wl,--version-script=exports.map,-z,nodelete,--gc-sections,--as-needed \
  $(if $(SANITIZE),,-static-libstdc++ -static-libgcc)

objects = $(patsubst %.cc,$(OUT)/%.o,$(wildcard $(1)/*.cc))

HAS_OPENCL := $(shell $(CXX) -DCL_TARGET_OPENCL_VERSION=300 -include CL/cl_layer.h -E -xc++ /dev/null >/dev/null 2>&1 && echo yes)

all: $(OUT)/libwarpline.so $(if $(HAS_OPENCL),$(OUT)/libwarpline-opencl.so)

$(OUT)/libwarpline.so: $(call objects,recorder) exports.map
	$(CXX) $(FLAGS) $(LINK) -Wl,-soname,libwarpline.so $(filter %.o,$^) -ldl -o $@.partial && mv $@.partial $@

$(OUT)/libwarpline-opencl.so: $(call objects,opencl) $(OUT)/libwarpline.so
	$(CXX) $(FLAGS) $(LINK) -Wl,-rpath,'$$ORIGIN' $^ -o $@.partial && mv $@.partial $@

$(OUT)/%.o: %.cc Makefile
	@mkdir -p $(@D)
	$(CXX) $(FLAGS) -c $< -o $@

-include $(wildcard $(OUT)/*/*.d)
