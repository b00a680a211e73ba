#include "os/users.h"

#include <grp.h>
#include <pwd.h>
#include <sys/utsname.h>

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

namespace hangsight {
namespace {

struct User {
  std::string name;
  gid_t group = 0;
};

std::optional<User> find_user(uid_t uid) {
  std::array<char, 16384> buffer;
  passwd entry{};
  passwd* found = nullptr;
  if (getpwuid_r(uid, &entry, buffer.data(), buffer.size(), &found) != 0 || found == nullptr)
    return std::nullopt;
  return User{entry.pw_name, entry.pw_gid};
}

}  // namespace

std::string user_name(std::uint32_t uid) { return find_user(uid).value_or(User{std::to_string(uid)}).name; }

bool is_in_group(std::uint32_t uid, std::uint32_t gid) {
  const auto user = find_user(uid);
  int count = 65536;
  std::vector<gid_t> groups(static_cast<std::size_t>(count));
  if (!user || getgrouplist(user->name.c_str(), user->group, groups.data(), &count) < 0) return false;
  return std::count(groups.begin(), groups.begin() + count, gid) > 0;
}

std::string short_host_name() {
  utsname system{};
  uname(&system);
  const std::string name = system.nodename;
  return name.substr(0, name.find('.'));
}

}  // namespace hangsight
