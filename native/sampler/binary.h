#pragma once

#include <string>
#include <vector>

#include "proc.h"

namespace warpline {

// A program or a library. It is held open, so that its symbols can be read after its file has gone.
// It never changes, and lives as long as the sampler.
class Binary {
 public:
  // Null if the file is no ELF file. `path` is as the process sees it.
  static const Binary* of(pid_t pid, const std::string& path);

  // What is added to its addresses, given where an offset of the file is mapped as code.
  uint64_t biasOf(uint64_t start, uint64_t offset) const;

  const std::string path;
  const File file;
  uint64_t firstAddress = 0;

  // The addresses of CPython's exported symbols, or 0.
  struct {
    uint64_t any, runtime, version, since310, freeThreaded;
  } python{};

 private:
  struct Code {
    uint64_t offset, bytes, address;
  };

  Binary(std::string path, File file) : path(std::move(path)), file(std::move(file)) {}
  bool read();

  std::vector<Code> code_;
};

}  // namespace warpline
