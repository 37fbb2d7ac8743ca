// The lifetimes of buffers, images, pipes and shared allocations: from creation to the program's last
// release.
#include <utility>

#include "state.h"

namespace warpline::opencl {
namespace {

bool isWanted() { return tCall->activities & WARPLINE_MEMORY_OBJECTS; }

void begin(const void* handle, const char* name, size_t bytes) {
  Args args;
  args.count("bytes", bytes);
  args.address("handle", handle);
  args.append(callSite());
  const auto record = beginMemoryObject(tCall->activities, tCall->startNs, name, args);
  State& all = state();
  const std::lock_guard lock(all.mutex);
  all.memoryObjects[handle] = {1, record};
}

void countReference(const void* handle, int change) {
  State& all = state();
  const std::lock_guard lock(all.mutex);
  const auto object = all.memoryObjects.find(handle);
  if (object == all.memoryObjects.end() || (object->second.references += change)) return;
  endRecord(object->second.recorded->record);
  all.memoryObjects.erase(object);
}

const char* nameOf(cl_mem memory) {
  const auto type = ask<cl_mem_object_type>(gRuntime.clGetMemObjectInfo, memory, CL_MEM_TYPE);
  if (type != CL_MEM_OBJECT_BUFFER) return type == CL_MEM_OBJECT_PIPE ? "Pipe" : "Image";
  return ask<cl_mem>(gRuntime.clGetMemObjectInfo, memory, CL_MEM_ASSOCIATED_MEMOBJECT) ? "Sub-buffer"
                                                                                       : "Buffer";
}

template <auto slot, typename... Params>
cl_mem CL_API_CALL create(Params... params) {
  const cl_mem memory = (gRuntime.*slot)(params...);
  if (memory && isWanted()) {
    begin(memory, nameOf(memory), ask<size_t>(gRuntime.clGetMemObjectInfo, memory, CL_MEM_SIZE));
  }
  return memory;
}

template <auto slot, int change>
cl_int CL_API_CALL changeReference(cl_mem memory) {
  countReference(memory, change);
  return (gRuntime.*slot)(memory);
}

void* CL_API_CALL allocateShared(cl_context context, cl_svm_mem_flags flags, size_t bytes,
                                 cl_uint alignment) {
  void* pointer = gRuntime.clSVMAlloc(context, flags, bytes, alignment);
  if (pointer && isWanted()) begin(pointer, "SVM", bytes);
  return pointer;
}

void CL_API_CALL freeShared(cl_context context, void* pointer) {
  countReference(pointer, -1);
  gRuntime.clSVMFree(context, pointer);
}

// The hook that puts the command on its queue.
decltype(cl_icd_dispatch::clEnqueueSVMFree) gEnqueueFree;

// With a callback, it is the program's own clSVMFree that frees them.
cl_int CL_API_CALL enqueueFree(cl_command_queue queue, cl_uint count, void** pointers,
                               void(CL_CALLBACK* callback)(cl_command_queue, cl_uint, void**, void*),
                               void* data, cl_uint waitCount, const cl_event* waits, cl_event* event) {
  const cl_int result = gEnqueueFree(queue, count, pointers, callback, data, waitCount, waits, event);
  for (cl_uint i = 0; i < count && result == CL_SUCCESS && !callback; ++i) countReference(pointers[i], -1);
  return result;
}

}  // namespace

void hookMemory() {
#define HOOK(function) gHooked.function = create<&cl_icd_dispatch::function>
  HOOK(clCreateBuffer);
  HOOK(clCreateBufferWithProperties);
  HOOK(clCreateSubBuffer);
  HOOK(clCreateImage);
  HOOK(clCreateImage2D);
  HOOK(clCreateImage3D);
  HOOK(clCreateImageWithProperties);
  HOOK(clCreatePipe);
  HOOK(clCreateFromGLBuffer);
  HOOK(clCreateFromGLTexture);
  HOOK(clCreateFromGLRenderbuffer);
  gHooked.clRetainMemObject = changeReference<&cl_icd_dispatch::clRetainMemObject, 1>;
  gHooked.clReleaseMemObject = changeReference<&cl_icd_dispatch::clReleaseMemObject, -1>;
  gHooked.clSVMAlloc = allocateShared;
  gHooked.clSVMFree = freeShared;
  gEnqueueFree = std::exchange(gHooked.clEnqueueSVMFree, enqueueFree);
}

}  // namespace warpline::opencl
