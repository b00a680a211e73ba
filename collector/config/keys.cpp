#include "config/keys.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <vector>

#include "config/syntax.h"
#include "config/values.h"
#include "core/spelling.h"

namespace hangsight::config {
namespace {

template <auto Field, auto Read, class Target>
Result<> store(Target& target, std::string_view text) {
  return Read(text).map([&](auto value) { target.*Field = std::move(value); });
}

template <auto Field, auto Read>
Result<> store_or_off(Settings& settings, std::string_view text) {
  if (same_word(text, "off")) return {};
  return store<Field, Read>(settings, text).map_error([](const std::string& form) {
    return "off, or " + form;
  });
}

template <auto Field, auto Read>
Result<> store_choice(SiteRule& rule, std::string_view text) {
  return store<Field, Read>(rule.sets, text);
}

Result<> store_server(Settings& settings, std::string_view text) {
  return read_address(text).map([&](const HostAndPort& address) {
    settings.server_host = address.host;
    settings.server_port = address.port.value_or(settings.server_port);
  });
}

Result<> store_admin_group(Settings& settings, std::string_view text) {
  return text.empty() ? Result<>() : store<&Settings::admin_gid, read_group>(settings, text);
}

constexpr auto keys = std::to_array<Key>({
    {"Server", store_server},
    {"ServerUser", store<&Settings::server_uid, read_user>},
    {"AdminGroup", store_admin_group},
    {"MungeSocket", store<&Settings::munge_socket, read_optional_path>},
    {"Database", store<&Settings::database, read_path>},
    {"SpoolDir", store<&Settings::spool_dir, read_path>},
    {"RunDir", store<&Settings::run_dir, read_path>},

    {"Timeout", store<&Settings::timeout, read_duration>, store_choice<&Choices::timeout, read_duration>},
    {"SilenceLimit", store<&Settings::silence_limit, read_silence_limit>,
     store_choice<&Choices::silence, read_silence_limit>},
    {"Action", store<&Settings::mode, read_action>, store_choice<&Choices::mode, read_mode>},
    {"MaxRequeues", store<&Settings::max_requeues, read_count>},
    {"MaxActions", store_or_off<&Settings::brake, read_brake>},
    {"WarningSignal", store_or_off<&Settings::warning_signal, read_signal>},
    {"WarningWait", store<&Settings::warning_wait, read_duration>},

    {"Partition", nullptr, store<&SiteRule::partitions, read_names>},
    {"QOS", nullptr, store<&SiteRule::qos, read_names>},
    {"Account", nullptr, store<&SiteRule::accounts, read_names>},
    {"User", nullptr, store<&SiteRule::users, read_names>},

    {"AllowActions", store<&Settings::user_modes, read_modes>},
    {"MinTimeout", store<&Settings::min_timeout, read_duration>},
    {"MaxTimeout", store_or_off<&Settings::max_timeout, read_duration>},

    {"NotifyProgram", store<&Settings::hook, read_optional_path>},
    {"NotifyTimeout", store<&Settings::hook_timeout, read_duration>},
    {"PurgeAfter", store_or_off<&Settings::keep_for, read_duration>},
    {"MaxDatabaseSize", store_or_off<&Settings::keep_bytes, read_size>},
});

std::string hint_for(std::string_view unknown) {
  constexpr std::size_t longest_compared = 32;
  const auto distance = [&](const Key& key) {
    return edits_between(lower_case(unknown.substr(0, longest_compared)), lower_case(key.name));
  };
  const Key& nearest = *std::ranges::min_element(keys, {}, distance);
  if (2 * distance(nearest) < nearest.name.size()) {
    return fmt::format("did you mean {}?", nearest.name);
  }
  std::string list;
  for (const Key& key : keys) list.append(list.empty() ? "the keys are " : ", ").append(key.name);
  return list;
}

}  // namespace

std::span<const Key> all_keys() { return keys; }

Result<const Key*> find_key(std::string_view name) {
  for (const Key& key : keys) {
    if (same_word(key.name, name)) return &key;
  }
  return failure(fmt::format("unknown key {}; {}", cited(name), hint_for(name)));
}

}  // namespace hangsight::config
