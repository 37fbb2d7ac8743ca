ADAPTERS += $(if $(call compiles,CL/cl_layer.h,-DCL_TARGET_OPENCL_VERSION=300),opencl)
