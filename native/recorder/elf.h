#pragma once

#include <elf.h>

#include <cstring>
#include <string_view>

namespace warpline {

// A section of a 64-bit ELF file, which may be damaged or no ELF file at all. Empty if there is none.
inline std::string_view elfSection(std::string_view file, std::string_view name) {
  const auto part = [&](uint64_t offset, uint64_t bytes) {
    return file.substr(std::min(offset, file.size()), bytes);
  };
  Elf64_Ehdr head;
  if (file.size() < sizeof head || !file.starts_with(ELFMAG) || file[EI_CLASS] != ELFCLASS64) return {};
  memcpy(&head, file.data(), sizeof head);
  const auto section = [&](size_t index) {
    Elf64_Shdr entry{};
    part(head.e_shoff + index * sizeof entry, sizeof entry)
        .copy(reinterpret_cast<char*>(&entry), sizeof entry);
    return entry;
  };
  const uint64_t namesAt = section(head.e_shstrndx).sh_offset;
  for (size_t index = 0; index < head.e_shnum; ++index) {
    const Elf64_Shdr entry = section(index);
    const std::string_view found = part(namesAt + entry.sh_name, name.size() + 1);
    if (found.starts_with(name) && found.ends_with('\0')) return part(entry.sh_offset, entry.sh_size);
  }
  return {};
}

}  // namespace warpline
