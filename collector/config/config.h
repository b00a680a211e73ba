#pragma once

#include <string>
#include <string_view>

#include "core/settings.h"
#include "hangsight/result.h"

namespace hangsight {

// An error names `file_name`, the line and what is allowed.
Result<Settings> parse_settings(std::string_view text, const std::string& file_name);

// Reads `path` if it is not empty, else $HANGSIGHT_CONF, else the installed file. Only the last may be
// missing.
Result<Settings> load_settings(const std::string& path);

// PREFIX/etc/hangsight/hangsight.conf, or /etc/hangsight/hangsight.conf for the prefix /usr.
std::string installed_settings_file(const std::string& prefix);

// Replaces %n.
std::string for_node(std::string_view pattern, std::string_view node);

}  // namespace hangsight
