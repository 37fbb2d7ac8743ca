# The libraries that are loaded into a recorded program, and the sampler. `make OUT=DIR SANITIZE=thread` builds them for tests.
OUT ?= build
SANITIZE ?=

# Under a sanitizer, optimising would take far longer than the tests run.
FLAGS := -std=c++20 -g1 -fPIC -fno-plt -fno-semantic-interposition -pthread -fvisibility=hidden -fno-exceptions -MMD \
  -Wall -Wextra -Wno-missing-field-initializers $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all,-O2 -flto=auto) $(CXXFLAGS)

# The program may need a newer C++ library than the system's, so these bring their own and export none of it.
LINK := -shared -Wl,--version-script=exports.map,-z,nodelete,--gc-sections,--as-needed \
  $(if $(SANITIZE),,-static-libstdc++ -static-libgcc)

objects = $(patsubst %.cc,$(OUT)/%.o,$(wildcard $(1)/*.cc))
compiles = $(shell $(CXX) $(2) -include $(1) -E -xc++ /dev/null >/dev/null 2>&1 && echo yes)

all: $(OUT)/libwarpline.so

# An adapter is a folder whose adapter.mk adds its name to ADAPTERS. None may need a vendor's header.
include $(wildcard */adapter.mk)
all: $(ADAPTERS:%=$(OUT)/libwarpline-%.so)

# Parsing the standard headers for each file would take half of the build. The compiled header is large, so make deletes it.
STANDARD := algorithm array atomic condition_variable deque functional map memory mutex optional set span string thread \
  unordered_map unordered_set vector
.INTERMEDIATE: $(OUT)/standard.h.gch
$(OUT)/standard.h.gch: $(OUT)/standard.h
	$(CXX) $(FLAGS) -xc++-header $< -o $@
$(OUT)/standard.h: Makefile
	@mkdir -p $(@D)
	printf '#include <%s>\n' $(STANDARD) > $@

# GCC's own reader of line tables. Without it, a call site is a library and an offset.
BACKTRACE := $(if $(call compiles,backtrace.h),$(filter /%,$(shell $(CXX) -print-file-name=libbacktrace.a)))
$(OUT)/recorder/call_site.o: private FLAGS += $(if $(BACKTRACE),-DHAS_LIBBACKTRACE)

$(OUT)/libwarpline.so: $(call objects,recorder) exports.map
	$(CXX) $(FLAGS) $(LINK) -Wl,-soname,libwarpline.so $(filter %.o,$^) $(BACKTRACE) -ldl -o $@.partial && mv $@.partial $@

# The sampler is a program of its own, and knows only the registers of x86-64.
ifneq ($(filter x86_64-%,$(shell $(CXX) -dumpmachine)),)
all: $(if $(SANITIZE),,$(OUT)/warpline-sampler)
endif
$(OUT)/warpline-sampler: $(call objects,sampler) $(patsubst %,$(OUT)/recorder/%.o,address clock spool)
	$(CXX) $(FLAGS) $(if $(SANITIZE),,-static-libstdc++ -static-libgcc) $^ -ldw -lelf -o $@.partial && mv $@.partial $@

.SECONDEXPANSION:
$(ADAPTERS:%=$(OUT)/libwarpline-%.so): $(OUT)/libwarpline-%.so: $$(call objects,$$*) $(OUT)/libwarpline.so
	$(CXX) $(FLAGS) $(LINK) -Wl,-rpath,'$$ORIGIN' $^ -ldl -o $@.partial && mv $@.partial $@

$(OUT)/%.o: %.cc Makefile | $(OUT)/standard.h.gch
	@mkdir -p $(@D)
	$(CXX) $(FLAGS) -include $(OUT)/standard.h -c $< -o $@

-include $(wildcard $(OUT)/*/*.d)

# A header that has moved since the last build is no error.
%.h: ;
