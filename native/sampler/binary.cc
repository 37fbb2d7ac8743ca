#include "binary.h"

#include <gelf.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <map>
#include <memory>

namespace warpline {
namespace {

// Every process has the same vDSO, so the sampler's own stands in for the program's.
File copyOfVdso() {
  File file(memfd_create("vdso", MFD_CLOEXEC));
  const auto* image = reinterpret_cast<const Elf64_Ehdr*>(getauxval(AT_SYSINFO_EHDR));
  if (!image || write(file, image, image->e_shoff + image->e_shnum * image->e_shentsize) < 0) return File();
  return file;
}

}  // namespace

const Binary* Binary::of(pid_t pid, const std::string& path) {
  static auto& known = *new std::map<std::array<uint64_t, 4>, std::unique_ptr<Binary>>;
  const bool isVdso = path == "[vdso]";
  const std::string ownPath = procPath(pid, "root" + path);
  struct stat status {};
  if (!isVdso && (stat(ownPath.c_str(), &status) || !S_ISREG(status.st_mode))) return nullptr;
  const auto [found, isNew] =
      known.try_emplace({status.st_dev, status.st_ino, static_cast<uint64_t>(status.st_mtim.tv_sec),
                         static_cast<uint64_t>(status.st_mtim.tv_nsec)});
  if (isNew) {
    found->second.reset(new Binary(path, isVdso ? copyOfVdso() : File(ownPath)));
    if (!found->second->read()) found->second.reset();
  }
  return found->second.get();
}

bool Binary::read() {
  const std::unique_ptr<Elf, decltype(&elf_end)> elf(elf_begin(file, ELF_C_READ_MMAP, nullptr), elf_end);
  size_t count = 0, loads = 0;
  if (!elf || gelf_getclass(elf.get()) != ELFCLASS64 || elf_getphdrnum(elf.get(), &count)) return false;
  for (size_t at = 0; at < count; ++at) {
    GElf_Phdr part;
    if (!gelf_getphdr(elf.get(), at, &part) || part.p_type != PT_LOAD) continue;
    if (!loads++) firstAddress = part.p_vaddr & -part.p_align;
    if (part.p_flags & PF_X) code_.push_back({part.p_offset, part.p_filesz, part.p_vaddr});
  }
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf.get(), section));) {
    GElf_Shdr head;
    if (!gelf_getshdr(section, &head) || head.sh_type != SHT_DYNSYM) continue;
    Elf_Data* symbols = elf_getdata(section, nullptr);
    GElf_Sym symbol;
    for (int at = 0; gelf_getsym(symbols, at, &symbol); ++at) {
      const char* text = symbol.st_shndx ? elf_strptr(elf.get(), head.sh_link, symbol.st_name) : nullptr;
      const std::string_view name = text ? text : "";
      if (name == "Py_GetVersion") python.any = symbol.st_value;
      if (name == "_PyRuntime") python.runtime = symbol.st_value;
      if (name == "Py_Version") python.version = symbol.st_value;
      if (name == "Py_NewRef") python.since310 = symbol.st_value;
      if (name == "_Py_MergeZeroLocalRefcount") python.freeThreaded = symbol.st_value;
    }
  }
  return !code_.empty();
}

uint64_t Binary::biasOf(uint64_t start, uint64_t offset) const {
  const Code* part = &code_.back();
  for (auto code = code_.rbegin(); code != code_.rend() && offset < code->offset + code->bytes; ++code)
    part = &*code;
  return start - offset - (part->address - part->offset);
}

}  // namespace warpline
