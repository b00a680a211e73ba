#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hangsight/result.h"

namespace hangsight {

// "WHAT: " and the text of errno.
std::string system_error_text(std::string_view what);

// A file that is longer than `most_bytes` is an error.
Result<std::string> read_file(const std::string& path, std::size_t most_bytes = std::size_t{16} << 20);

// Writes for the owner alone, flushes to disk, and renames into place.
Result<> replace_file(const std::string& path, std::string_view contents);

// Makes the folder and those above it, if they are missing.
Result<> make_folder(const std::string& path, unsigned mode);

std::optional<std::string> read_link(const std::string& path);

// The names in a folder; none if it cannot be read.
std::vector<std::string> list_folder(const std::string& path);

}  // namespace hangsight
