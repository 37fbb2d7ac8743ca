// Reading /proc, and another process's memory.
#pragma once

#include <dirent.h>
#include <fcntl.h>
#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <cstdint>
#include <cstring>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

namespace warpline {

class File {
 public:
  explicit File(int descriptor = -1) : descriptor_(descriptor) {}
  explicit File(const std::string& path) : File(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {}
  File(File&& other) : descriptor_(std::exchange(other.descriptor_, -1)) {}
  ~File() {
    if (descriptor_ >= 0) close(descriptor_);
  }

  operator int() const { return descriptor_; }

  // Empty on failure. /proc writes a file anew for each read from its start.
  std::string firstLine() const {
    char text[1024];
    const ssize_t bytes = pread(descriptor_, text, sizeof text, 0);
    return std::string(text, bytes > 0 ? bytes - (text[bytes - 1] == '\n') : 0);
  }

 private:
  int descriptor_;
};

inline std::string procPath(pid_t pid, const std::string& rest) {
  return "/proc/" + std::to_string(pid) + "/" + rest;
}

inline std::vector<pid_t> numbersIn(const std::string& folder) {
  std::vector<pid_t> numbers;
  DIR* listing = opendir(folder.c_str());
  if (!listing) return numbers;
  while (const dirent* entry = readdir(listing)) {
    if (const pid_t number = atoi(entry->d_name)) numbers.push_back(number);
  }
  closedir(listing);
  return numbers;
}

// The fields of a `stat` file after the name, which can hold any character: the state, the parent and so on.
inline std::string statFields(const std::string& path) {
  const std::string line = File(path).firstLine();
  const size_t end = line.rfind(") ");
  return end == std::string::npos ? "" : line.substr(end + 2);
}

// A process's memory at one moment. Each page is fetched once, when it is first needed.
class Memory {
 public:
  explicit Memory(pid_t pid) : pid_(pid) {}

  bool copy(uint64_t address, void* target, size_t bytes) {
    for (size_t done = 0, part; done < bytes; done += part) {
      const uint64_t offset = (address + done) % kPageBytes;
      const Page& page = pageAt(address + done - offset);
      if (!page.isRead) return false;
      part = std::min(bytes - done, kPageBytes - offset);
      memcpy(static_cast<char*>(target) + done, page.bytes.data() + offset, part);
    }
    return true;
  }

  // 0 if it cannot be read.
  template <class Value = uint64_t>
  Value get(uint64_t address) {
    Value value;
    return copy(address, &value, sizeof value) ? value : Value{};
  }

 private:
  static constexpr size_t kPageBytes = 4096;

  struct Page {
    Page() {}
    bool isRead;
    std::array<char, kPageBytes> bytes;
  };

  const Page& pageAt(uint64_t start) {
    const auto [found, isNew] = pages_.try_emplace(start);
    Page& page = found->second;
    const iovec own{page.bytes.data(), kPageBytes}, its{reinterpret_cast<void*>(start), kPageBytes};
    if (isNew) page.isRead = process_vm_readv(pid_, &own, 1, &its, 1, 0) == kPageBytes;
    return page;
  }

  pid_t pid_;
  std::unordered_map<uint64_t, Page> pages_;
};

}  // namespace warpline
