#include "ledger.h"

#include <algorithm>

namespace hangsight::probe {

Slot creation_site(abi::CallId call, const abi::Returns& stack) {
  std::uint64_t key = call;
  for (const std::uint64_t address : stack.rows) key = mixed(key, address);
  if (const Slot known = tables->sites.find(key)) return known;
  const Slot slot = tables->sites.insert(key);
  page->sites.rows[slot].call = call;
  if (slot != 0) page->sites.rows[slot].stack = stack;
  page->sites.used = tables->sites.used();
  return slot;
}

void count_created(Slot site) {
  abi::Ledger& ledger = page->header.ledger;
  ++page->sites.rows[site].created;
  ++ledger.created;
  ledger.peak = std::max(ledger.peak, ledger.created - ledger.freed);
}

void count_null(Slot site) {
  ++page->sites.rows[site].nulls;
  ++page->header.ledger.nulls;
}

void count_freed(Slot site) {
  ++page->sites.rows[site].freed;
  ++page->header.ledger.freed;
}

}  // namespace hangsight::probe
