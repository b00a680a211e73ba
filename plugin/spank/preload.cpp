#include "preload.h"

#include <dlfcn.h>
#include <unistd.h>

#include "hangsight/abi/handover.h"

namespace hangsight::spank {
namespace {

constexpr char preload_variable[] = "LD_PRELOAD";
constexpr char preload_separators[] = ": ";

Text probe_entry(const Text& folder) { return Text().add("%s/%s", folder.c_str(), abi::probe_preload); }

// Whatever $LIB stands for, it leads a 64-bit program to lib64.
bool probe_is_usable(const Text& folder) {
  std::string_view name = abi::probe_preload;
  take_field(name, "/");
  return !folder.empty() && folder.view().find_first_of(preload_separators) == std::string_view::npos &&
         access(Text().add("%s/lib64/", folder.c_str()).append(name).c_str(), R_OK) == 0;
}

// Appends the task's preloads, but for the probe, and returns whether there were any.
bool append_other_preloads(spank_t spank, const Text& probe, Text& list) {
  bool any = false;
  for (std::string_view rest = job_variable(spank, preload_variable); !rest.empty();) {
    const std::string_view entry = take_field(rest, preload_separators);
    if (entry.empty() || entry == probe.view()) continue;
    list.append(list.empty() ? "" : ":").append(entry);
    any = true;
  }
  return any;
}

// A value that was too long for us is left as it was.
void set_variable(spank_t spank, const char* name, const Text& value) {
  if (!value.empty()) spank_setenv(spank, name, value.c_str(), 1);
}

// AddressSanitizer aborts a program under any preload, unless told not to. The user's own options come later,
// and so win.
void appease_address_sanitizer(spank_t spank) {
  constexpr std::string_view option = "verify_asan_link_order=0";
  const std::string_view options = job_variable(spank, "ASAN_OPTIONS");
  if (options.find(option) != std::string_view::npos) return;
  set_variable(spank, "ASAN_OPTIONS",
               Text().append(option).append(options.empty() ? "" : ":").append(options));
}

}  // namespace

Text plugin_folder() {
  Dl_info self{};
  std::array<char, PATH_MAX> path;
  if (dladdr(preload_variable, &self) == 0 || realpath(self.dli_fname, path.data()) == nullptr) return {};
  return Text().append({path.data(), std::string_view(path.data()).rfind('/')});
}

void add_probe(spank_t spank, const Text& folder, const Text& run_dir) {
  if (!probe_is_usable(folder)) return remove_probe(spank, folder);
  const Text probe = probe_entry(folder);
  Text list = probe;
  append_other_preloads(spank, probe, list);
  set_variable(spank, preload_variable, list);
  set_variable(spank, abi::socket_variable, Text().add("%s/%s", run_dir.c_str(), abi::socket_name));
  appease_address_sanitizer(spank);
}

void remove_probe(spank_t spank, const Text& folder) {
  const Text probe = probe_entry(folder);
  if (folder.empty() || job_variable(spank, preload_variable).find(probe.view()) == std::string_view::npos)
    return;
  Text list;
  if (append_other_preloads(spank, probe, list)) {
    set_variable(spank, preload_variable, list);
  } else {
    spank_unsetenv(spank, preload_variable);
  }
  spank_unsetenv(spank, abi::socket_variable);
}

}  // namespace hangsight::spank
