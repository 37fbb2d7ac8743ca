# The programs that the tests and the benchmark record. They land beside the libraries that they are run with.
OUT ?= ../../native/build
SANITIZE ?=

FLAGS := -O1 -g1 -pthread -I../../native/recorder/include -Wall -Wextra -Wpedantic \
  $(SANITIZE:%=-fsanitize=% -fno-sanitize-recover=all) $(CXXFLAGS)
HEADERS := ../../native/recorder/include/warpline.h scenarios.h

all: $(addprefix $(OUT)/programs/,annotated hostile opencl profiled $(if $(SANITIZE),,plain-c static job loader pair speed stand-in-layer.so sampled first.so second.so stripped.so))

# Each runtime's folder adds its own.
include $(wildcard */programs.mk)

$(OUT)/programs/%: %.cc $(HEADERS) | $(OUT)/programs
	$(CXX) -std=c++20 $(FLAGS) $< -o $@ $(LIBRARIES)

$(OUT)/programs/opencl $(OUT)/programs/profiled $(OUT)/programs/pair: opencl_setup.h
$(OUT)/programs/pair: pair_loop.h
$(OUT)/programs/opencl $(OUT)/programs/profiled $(OUT)/programs/pair: LIBRARIES := -lOpenCL
$(OUT)/programs/speed: FLAGS += -O2

$(OUT)/programs/plain-c: plain.c $(HEADERS) | $(OUT)/programs
	$(CC) -std=c99 -no-pie $(FLAGS) $< -o $@

$(OUT)/programs/sampled: FLAGS += -O2 -g -fomit-frame-pointer

$(OUT)/programs/first.so $(OUT)/programs/second.so $(OUT)/programs/stripped.so: $(OUT)/programs/%.so: plugin.cc | $(OUT)/programs
	$(CXX) -shared -fPIC $(FLAGS) -DBUSY=$* $(if $(filter stripped,$*),-s) $< -o $@

$(OUT)/programs/static: | $(OUT)/programs
	echo 'int main(void) { return 0; }' | $(CC) -static -xc - -o $@

$(OUT)/programs/stand-in-layer.so: stand_in_layer.cc | $(OUT)/programs
	$(CXX) -std=c++20 -shared -fPIC $(FLAGS) $< -o $@

$(OUT)/programs:
	mkdir -p $@
