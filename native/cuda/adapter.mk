ADAPTERS += cuda

# Link-time optimisation would part its functions from their symbol versions.
$(OUT)/cuda/preload/preload.o: private FLAGS += -fno-lto
all: $(OUT)/libwarpline-cuda-preload.so
$(OUT)/libwarpline-cuda-preload.so: $(call objects,cuda/preload) $(OUT)/libwarpline.so cuda/preload/versions.map
	$(CXX) $(FLAGS) $(subst exports.map,cuda/preload/versions.map,$(LINK)) -Wl,-rpath,'$$ORIGIN' \
	  $(filter-out %.map,$^) -ldl -o $@.partial && mv $@.partial $@

all: $(if $(SANITIZE),,$(OUT)/libwarpline-cuda-probe.so)
$(OUT)/libwarpline-cuda-probe.so: $(addprefix $(OUT)/cuda/,functions.o library.o search.o probe/probe.o)
	$(CXX) $(FLAGS) $(LINK) $^ -ldl -o $@.partial && mv $@.partial $@
