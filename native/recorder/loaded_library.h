#pragma once

#include <link.h>

#include <string>

namespace warpline {

// The path of a loaded library whose file name starts so, or nothing. Unlike dlopen and dlsym, this finds a
// Python wheel's copy, which has no version in its name and is in no global scope.
inline std::string findLoaded(std::string_view start) {
  struct Search {
    std::string_view start;
    std::string path;
  } search{start, {}};
  dl_iterate_phdr(
      [](dl_phdr_info* library, size_t, void* argument) {
        Search& search = *static_cast<Search*>(argument);
        const std::string_view path = library->dlpi_name;
        if (!path.substr(path.rfind('/') + 1).starts_with(search.start)) return 0;
        search.path = path;
        return 1;
      },
      &search);
  return search.path;
}

}  // namespace warpline
