// The life of the page: it is made on entering MPI_Init, handed to the agent, and left alone by children.
#pragma once

#include <algorithm>
#include <string_view>

#include "tables.h"

namespace hangsight::probe {

// Makes the page, unless it exists. If that fails, the process goes unwatched.
void start_watching();

// From now on, the wrappers only pass calls on.
void stop_watching();

bool watching();

// Unlike watching(), this is also false in a child that was made without fork().
bool owns_page();

// Cuts what does not fit.
template <std::size_t Size>
void write_text(abi::Text<Size>& field, std::string_view text) {
  const std::size_t length = std::min(text.size(), Size - 1);
  std::copy_n(text.begin(), length, field.data());
  field[length] = 0;
}

}  // namespace hangsight::probe
