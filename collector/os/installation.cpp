#include "os/installation.h"

#include <filesystem>

#include "os/files.h"

namespace hangsight {

std::string_view version() { return HANGSIGHT_VERSION; }

std::string install_prefix() {
  return std::filesystem::path(read_link("/proc/self/exe").value_or("")).parent_path().parent_path();
}

std::string private_file(std::string_view name) {
  return std::filesystem::path(install_prefix()) / HANGSIGHT_PRIVATE_DIR / name;
}

}  // namespace hangsight
