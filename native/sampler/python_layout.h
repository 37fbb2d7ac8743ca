// Where CPython keeps what the sampler reads, in bytes from the start of each structure, on x86-64.
// The figures are those of the headers of 3.10.22, 3.11.7, 3.11.17, 3.12.15, 3.13.16 and 3.14.8.
#pragma once

#include <cstdint>

namespace warpline {

// 0 is an offset like any other, so a version that lacks a field has this.
constexpr int64_t kNoField = -1;

struct PythonLayout {
  // Of _PyRuntime, and then of the interpreter.
  int64_t interpreter, gilInRuntime = kNoField;
  int64_t gilPointer = kNoField, firstThread, isCollecting;
  // Of a thread's state. With `cFrame`, the current frame is a field of the structure that it points to.
  int64_t nextThread = 8, pthread, systemId = kNoField, cFrame = kNoField, currentFrame;
  // Of a frame.
  int64_t caller, code, instruction, isEntry = kNoField, owner = kNoField;
  // Of a code object.
  int64_t file, name, lineTable, firstLine, bytecode = kNoField;
  // The text of a string follows a head of one of these sizes.
  int64_t asciiHead = 40, compactHead = 56;
};

constexpr int kOldestPython = 10, kNewestPython = 14;

// From 3.13 on, CPython publishes its offsets at the start of _PyRuntime, and each figure of these two is the
// place of an offset there. `interpreter` lies 8 bytes after the published head of the list of interpreters.
constexpr int kFirstPublishing = 13;

// clang-format off
constexpr PythonLayout kPythonLayouts[] = {
    {.interpreter = 40, .gilInRuntime = 352, .firstThread = 8, .isCollecting = 816, .pthread = 176, .currentFrame = 24,
     .caller = 24, .code = 32, .instruction = 96,
     .file = 104, .name = 112, .lineTable = 120, .firstLine = 40, .asciiHead = 48, .compactHead = 72},
    {.interpreter = 48, .gilInRuntime = 360, .firstThread = 16, .isCollecting = 848, .pthread = 152, .systemId = 160,
     .cFrame = 56, .currentFrame = 8, .caller = 48, .code = 32, .instruction = 56, .isEntry = 68,
     .file = 112, .name = 128, .lineTable = 136, .firstLine = 72, .bytecode = 184, .asciiHead = 48, .compactHead = 72},
    {.interpreter = 48, .gilPointer = 384, .firstThread = 72, .isCollecting = 312, .pthread = 136, .systemId = 144,
     .cFrame = 56, .currentFrame = 0, .caller = 8, .code = 0, .instruction = 56, .owner = 70,
     .file = 112, .name = 128, .lineTable = 136, .firstLine = 68, .bytecode = 192},
    {.interpreter = 40, .gilPointer = 112, .firstThread = 72, .isCollecting = 576, .nextThread = 168, .pthread = 192,
     .systemId = 200, .currentFrame = 184, .caller = 232, .code = 240, .instruction = 248, .owner = 264,
     .file = 280, .name = 296, .lineTable = 304, .firstLine = 312, .bytecode = 344},
    {.interpreter = 40, .gilPointer = 120, .firstThread = 72, .isCollecting = 656, .nextThread = 192, .pthread = 216,
     .systemId = 224, .currentFrame = 208, .caller = 256, .code = 264, .instruction = 272, .owner = 288,
     .file = 320, .name = 336, .lineTable = 344, .firstLine = 352, .bytecode = 384},
};
// clang-format on

// A published `isCollecting` counts from the collector's state, whose offset is published at these places.
constexpr int64_t kCollectorPlaces[] = {80, 88};

// The same in all these versions.
constexpr int64_t kTypeOfObject = 8, kNameOfType = 24, kLengthOfObject = 16, kStateOfString = 32,
                  kDataOfBytes = 32;
constexpr int64_t kHolderOfGil = 8, kIsGilLocked = 16, kGilBytes = 208;

constexpr int64_t kFlagsOfCode310 = 36, kFlagsOfCode = 48;

// The flags of a generator, a coroutine and an asynchronous generator.
constexpr uint32_t kResumable = 0x20 | 0x80 | 0x200;

// A frame with this owner or a higher one only marks where native code entered the interpreter.
constexpr uint8_t kOwnedByInterpreter = 3;

}  // namespace warpline
