#include "config/config.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <map>
#include <set>

#include "config/keys.h"
#include "config/syntax.h"
#include "os/files.h"
#include "os/installation.h"

namespace hangsight {
namespace {

using config::Key;

constexpr std::size_t longest_file = std::size_t{4} << 20;

struct Entry {
  const Key* key;
  std::string_view value;
};

Result<std::vector<Entry>> entries_in(std::string_view line) {
  const auto assignments = config::assignments_in(line);
  if (!assignments) return failure(assignments.error());
  std::vector<Entry> entries;
  for (const auto& [name, value] : *assignments) {
    const auto key = config::find_key(name);
    if (!key) return failure(key.error());
    entries.push_back({*key, value});
  }
  return entries;
}

auto bad_value(const Entry& entry, const std::string& allowed) {
  return failure(
      fmt::format("{} cannot be {}; expected {}", entry.key->name, config::cited(entry.value), allowed));
}

class Reader {
 public:
  Result<> read_line(std::string_view text, std::int32_t line) {
    const auto entries = entries_in(text);
    if (!entries) return failure(entries.error());
    const bool is_rule = std::ranges::any_of(*entries, &Key::selects_jobs, &Entry::key);
    return is_rule ? add_rule(*entries, line) : add_settings(*entries, line);
  }

  const Settings& settings() const { return settings_; }

 private:
  Result<> add_settings(const std::vector<Entry>& entries, std::int32_t line) {
    for (const Entry& entry : entries) {
      if (const auto [first, is_new] = lines_.emplace(entry.key, line); !is_new) {
        return failure(fmt::format("{} is already set on line {}; remove one of the two", entry.key->name,
                                   first->second));
      }
      if (const auto set = entry.key->set(settings_, entry.value); !set) return bad_value(entry, set.error());
    }
    if (settings_.max_timeout && *settings_.max_timeout < settings_.min_timeout) {
      return failure("MaxTimeout is shorter than MinTimeout; change one of them");
    }
    return {};
  }

  Result<> add_rule(const std::vector<Entry>& entries, std::int32_t line) {
    SiteRule rule{.line = line};
    std::set<const Key*> seen;
    for (const Entry& entry : entries) {
      const Key& key = *entry.key;
      if (key.set_in_rule == nullptr) {
        return failure(fmt::format("a rule cannot set {}, only Timeout, SilenceLimit and Action", key.name));
      }
      if (!seen.insert(&key).second)
        return failure(fmt::format("the rule has {} twice; remove one", key.name));
      if (const auto set = key.set_in_rule(rule, entry.value); !set) return bad_value(entry, set.error());
    }
    if (rule.sets == Choices{}) {
      return failure("the rule sets nothing; add Timeout, SilenceLimit or Action to this line");
    }
    settings_.rules.push_back(std::move(rule));
    return {};
  }

  Settings settings_;
  std::map<const Key*, std::int32_t> lines_;  // where each key was set
};

Result<Settings> load_file(const std::string& path) {
  const auto text = read_file(path, longest_file);
  if (!text) return failure("cannot read the configuration: " + text.error());
  return parse_settings(*text, path);
}

}  // namespace

Result<Settings> parse_settings(std::string_view text, const std::string& file_name) {
  const auto lines = config::lines_of(text);
  if (!lines) return failure(fmt::format("{}: {}", file_name, lines.error()));
  Reader reader;
  std::int32_t number = 0;
  for (const std::string_view line : *lines) {
    if (const auto read = reader.read_line(line, ++number); !read) {
      return failure(fmt::format("{}:{}: {}", file_name, number, read.error()));
    }
  }
  return reader.settings();
}

Result<Settings> load_settings(const std::string& path) {
  if (!path.empty()) return load_file(path);
  if (const char* named = std::getenv("HANGSIGHT_CONF"); named != nullptr && *named != '\0') {
    return load_file(named);
  }
  const std::string installed = installed_settings_file(install_prefix());
  if (access(installed.c_str(), F_OK) != 0 && errno == ENOENT) return Settings{};
  return load_file(installed);
}

std::string installed_settings_file(const std::string& prefix) {
  return (prefix == "/usr" || prefix == "/" ? "" : prefix) + "/etc/hangsight/hangsight.conf";
}

std::string for_node(std::string_view pattern, std::string_view node) {
  constexpr std::string_view mark = "%n";
  std::string path;
  for (std::size_t at = pattern.find(mark); at != std::string_view::npos; at = pattern.find(mark)) {
    path.append(pattern.substr(0, at)).append(node);
    pattern.remove_prefix(at + mark.size());
  }
  return path.append(pattern);
}

}  // namespace hangsight
