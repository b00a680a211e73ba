#include "page/remains.h"

#include <csignal>

#include "core/text.h"
#include "page/copies.h"

namespace hangsight::page {
namespace {

StackId keep(SavedStack stack, Remains& remains) {
  remains.stacks.push_back(std::move(stack));
  return static_cast<StackId>(remains.stacks.size() - 1);
}

std::optional<StackId> keep(const abi::Returns& returns, Remains& remains) {
  SavedStack stack{.returns = copied_rows(returns)};
  if (stack.returns.empty()) return std::nullopt;
  return keep(std::move(stack), remains);
}

std::vector<CreationSite> read_sites(const abi::Page& page, Remains& remains) {
  std::vector<CreationSite> sites;
  for (const abi::Site& site : copied_rows(page.sites)) {
    if (site.created == 0 && site.nulls == 0) continue;
    sites.push_back({.call = call_name(site.call),
                     .stack = keep(site.stack, remains),
                     .created = site.created,
                     .freed = std::min(site.freed, site.created),
                     .nulls = site.nulls});
  }
  return sites;
}

MpiError read_error(const abi::Page& page, const abi::FailureMark& mark, const OperationReader& operations,
                    Remains& remains) {
  const abi::Error error = copied(page.error);
  const Operation unwrapped{.call = copied_text(error.unwrapped_call)};
  return {.operation = unwrapped.call.empty() ? operations.read(error.record).value_or(unwrapped) : unwrapped,
          .error_class = copied_text(error.error_class),
          .text = std::string(trimmed(copied_text(error.text))),
          .stack = keep(error.stack, remains),
          .survived = !stands(page, mark)};
}

std::optional<FatalSignal> read_signal(const abi::Page& page, Remains& remains) {
  const abi::Signal signal = copied(page.signal);
  if (signal.number <= 0 || signal.number >= NSIG) return std::nullopt;
  SavedStack stack{.registers = signal.registers,
                   .memory_start = signal.memory_start,
                   .memory = copied_rows(page.signal_memory)};
  return FatalSignal{.number = signal.number,
                     .thread = signal.tid,
                     .address = signal.address,
                     .from_outside = signal.from_outside != 0,
                     .stack = keep(std::move(stack), remains)};
}

}  // namespace

bool stands(const abi::Page& page, const abi::FailureMark& mark) {
  if (mark.set == 0) return false;
  return mark.thread >= page.threads.rows.size() ||
         copied(page.threads.rows[mark.thread].head.progress) == mark.progress;
}

void read_remains(const abi::Page& page, const abi::Header& header, const OperationReader& operations,
                  PageContents& contents) {
  auto& [state, remains] = contents;
  state.ledger.sites = read_sites(page, remains);
  if (header.error.set != 0) state.error = read_error(page, header.error, operations, remains);
  if (stands(page, header.signal)) state.fatal_signal = read_signal(page, remains);
  remains.executable = copied_text(page.origin.executable);
  for (const abi::Module& module : copied_rows(page.modules)) {
    if (module.start >= module.end) continue;
    remains.modules.push_back({copied_text(module.path), module.bias, module.start, module.end});
  }
}

}  // namespace hangsight::page
