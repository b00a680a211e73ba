#include "stacks.h"

#include <unistd.h>
#include <unwind.h>

#include <cstring>
#include <utility>

#include "page_file.h"

// The linker defines these around the probe's code.
extern "C" [[gnu::visibility("hidden")]] const char code_start[] asm("__ehdr_start");
extern "C" [[gnu::visibility("hidden")]] const char code_end[] asm("__etext");

namespace hangsight::probe {
namespace {

constinit unsigned long long modules_seen = 0;

_Unwind_Reason_Code add_frame(_Unwind_Context* context, void* data) {
  auto& stack = *static_cast<abi::Returns*>(data);
  const Word address = _Unwind_GetIP(context);
  const AddressRange probe{reinterpret_cast<Word>(code_start), reinterpret_cast<Word>(code_end)};
  if (address != 0 && !probe.contains(address)) stack.rows[stack.used++] = address;
  return stack.used < abi::Returns::capacity ? _URC_NO_REASON : _URC_END_OF_STACK;
}

void write_path(abi::Module& module, const char* name) {
  auto& path = module.path;
  if (*name == 0) return write_text(path, page->origin.executable.data());
  const bool relative = *name != '/' && std::strchr(name, '/') != nullptr;
  if (!relative || getcwd(path.data(), path.size() - 1) == nullptr) return write_text(path, name);
  std::strncat(path.data(), "/", path.size() - std::strlen(path.data()) - 1);
  std::strncat(path.data(), name, path.size() - std::strlen(path.data()) - 1);
}

}  // namespace

abi::Returns calling_stack() {
  abi::Returns stack{};
  _Unwind_Backtrace(add_frame, &stack);
  return stack;
}

void save_modules() {
  auto& modules = page->modules;
  std::size_t count = 0;
  each_loaded_object([&](const dl_phdr_info& info) {
    if (count == 0 && std::exchange(modules_seen, info.dlpi_adds) == info.dlpi_adds) return false;
    const AddressRange range = LoadedObject(info).range();
    abi::Module& module = modules.rows[count++];
    // A path that was relative was resolved when the folder was more likely the one that ld.so used.
    if (module.start != range.start || module.end != range.end) {
      module = {.bias = info.dlpi_addr, .start = range.start, .end = range.end};
      write_path(module, info.dlpi_name);
    }
    return count < modules.rows.size();
  });
  if (count != 0) modules.used = count;
}

}  // namespace hangsight::probe
