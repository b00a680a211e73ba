// The only way that anything leaves the page: as a copy, which the job can no longer change.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstring>
#include <string>
#include <vector>

#include "hangsight/abi/page.h"

namespace hangsight::page {

template <class Value>
Value copied(const Value& shared) {
  Value value;
  // The fences keep the compiler from reading the page again in place of the copy.
  std::atomic_signal_fence(std::memory_order_seq_cst);
  std::memcpy(&value, &shared, sizeof value);
  std::atomic_signal_fence(std::memory_order_seq_cst);
  return value;
}

template <class Row, std::size_t Capacity>
std::size_t rows_used(const abi::Table<Row, Capacity>& table) {
  return std::min<std::uint64_t>(copied(table.used), Capacity);
}

// To read a row that was never written would make the kernel allocate it, so only those in use are read.
template <class Row, std::size_t Capacity>
std::vector<Row> copied_rows(const abi::Table<Row, Capacity>& table) {
  std::vector<Row> rows(rows_used(table));
  if (!rows.empty()) std::memcpy(rows.data(), table.rows.data(), rows.size() * sizeof(Row));
  std::atomic_signal_fence(std::memory_order_seq_cst);
  return rows;
}

template <std::size_t Size>
std::string copied_text(const abi::Text<Size>& shared) {
  const abi::Text<Size> text = copied(shared);
  return {text.begin(), std::find(text.begin(), text.end(), '\0')};
}

}  // namespace hangsight::page
