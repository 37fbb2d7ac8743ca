#include "programs.h"

#include "../recorder/elf.h"
#include "profiling.h"
#include "side_effects.h"

namespace warpline::opencl {
namespace {

// CL_KERNEL_BINARY_PROGRAM_INTEL: the machine code of one kernel on an Intel GPU.
constexpr cl_kernel_info kIntelIsa = 0x407d;

std::string sourceOf(cl_program program) {
  return askText(gRuntime.clGetProgramInfo, program, CL_PROGRAM_SOURCE);
}
std::string ilOf(cl_program program) { return askBytes(gRuntime.clGetProgramInfo, program, CL_PROGRAM_IL); }

// Some runtimes write through every pointer that they are given, so each device gets room.
std::string binaryOf(cl_program program, cl_device_id device) {
  const auto devices = askList<cl_device_id>(gRuntime.clGetProgramInfo, program, CL_PROGRAM_DEVICES);
  std::vector<size_t> sizes(devices.size());
  if (gRuntime.clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, std::span(sizes).size_bytes(), sizes.data(),
                                nullptr))
    return {};
  std::vector<std::string> binaries;
  std::vector<char*> places;
  for (const size_t size : sizes) binaries.emplace_back(size, '\0');
  for (std::string& binary : binaries) places.push_back(binary.empty() ? nullptr : binary.data());
  if (places.empty() || gRuntime.clGetProgramInfo(program, CL_PROGRAM_BINARIES,
                                                  std::span(places).size_bytes(), places.data(), nullptr))
    return {};
  // A sub-device runs what was built for the whole.
  const size_t index = std::ranges::find(devices, device) - devices.begin();
  return binaries[index < devices.size() ? index : 0];
}

void addPart(Args& parts, const char* name, std::string_view bytes) {
  if (const uint32_t id = bytes.empty() ? 0 : defineBlob(bytes)) parts.add(name, ArgType::Blob, id);
}

// Asking for the binary can make a runtime compile every kernel of the program, so only profiling does.
Code readCode(cl_program program, cl_device_id device, const Program& linked) {
  Code code;
  addPart(code.parts, "source", linked.source + sourceOf(program));
  addPart(code.parts, "build options",
          askText(gRuntime.clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_OPTIONS));
  const std::string il = linked.il.empty() ? ilOf(program) : linked.il;
  addPart(code.parts, "IL", il);
  if (!gProfiling) return code;
  const std::string binary = binaryOf(program, device);
  addPart(code.parts, "binary", binary);
  for (const char* section : {".AMDGPU.disasm", ".astext"})
    addPart(code.parts, "ISA", elfSection(binary, section));
  // The size includes constants, and what SYCL's libraries keep for failed assertions.
  if (ask<size_t>(gRuntime.clGetProgramBuildInfo, program, device,
                  CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE) &&
      mayWriteGlobals(il))
    code.sideEffect = "its program has global variables";
  if (callsPrintf(binary)) code.sideEffect = "its program calls printf";
  return code;
}

// A program's address can be used again, but no kernel comes from it before one of these.
void restart(cl_program handle, Program program = {}) {
  const std::lock_guard lock(state().mutex);
  state().programs[handle] = std::move(program);
}

template <typename... Params>
cl_int CL_API_CALL build(cl_program handle, Params... params) {
  restart(handle);
  return gRuntime.clBuildProgram(handle, params...);
}

template <typename... Params>
cl_program CL_API_CALL createBuiltIn(Params... params) {
  const cl_program handle = gRuntime.clCreateProgramWithBuiltInKernels(params...);
  restart(handle);
  return handle;
}

// Of several ILs, the first is the program's own, and the others are libraries.
cl_program CL_API_CALL link(cl_context context, cl_uint deviceCount, const cl_device_id* devices,
                            const char* options, cl_uint count, const cl_program* inputs,
                            void(CL_CALLBACK* callback)(cl_program, void*), void* data, cl_int* error) {
  const cl_program handle =
      gRuntime.clLinkProgram(context, deviceCount, devices, options, count, inputs, callback, data, error);
  if (!handle) return nullptr;
  Program program;
  for (const cl_program input : std::span(inputs, count)) {
    program.source += sourceOf(input);
    if (program.il.empty()) program.il = ilOf(input);
  }
  restart(handle, std::move(program));
  return handle;
}

}  // namespace

void addCode(Build& build, cl_kernel kernel, const Device& device) {
  const auto handle = ask<cl_program>(gRuntime.clGetKernelInfo, kernel, CL_KERNEL_PROGRAM);
  Args isa;
  if (gProfiling && device.type & CL_DEVICE_TYPE_GPU)
    addPart(isa, "ISA", askBytes(gRuntime.clGetKernelInfo, kernel, kIntelIsa));

  std::unique_lock lock(state().mutex);
  Program& program = state().programs[handle];
  if (!program.code.contains(&device)) {
    const Program linked{program.source, program.il};
    lock.unlock();
    Code code = readCode(handle, device.handle, linked);
    lock.lock();
    program.code.try_emplace(&device, std::move(code));
  }
  Code& code = program.code[&device];
  uint32_t& id = code.ids[isa.empty() ? 0 : isa[0].value];
  if (!id) {
    Args parts = code.parts;
    parts.append(isa);
    if (!parts.empty()) id = defineCode(parts);
  }
  if (id) build.args.add("code", ArgType::Code, id);
  build.sideEffect = code.sideEffect;
}

void hookPrograms() {
  gHooked.clBuildProgram = build;
  gHooked.clCreateProgramWithBuiltInKernels = createBuiltIn;
  gHooked.clLinkProgram = link;
}

}  // namespace warpline::opencl
