// The JSON text in which values cross the wire, reach the capture helper and wait in the spool.
// A reader ignores fields that it does not know and defaults those that are missing, so releases can differ.
// This header is light. HANGSIGHT_CODEC in codec/fields.h makes the two functions exist for a type.
#pragma once

#include <string>
#include <string_view>

#include "hangsight/result.h"

namespace hangsight {

template <class T>
std::string encode(const T& value);

template <class T>
Result<T> decode(std::string_view text);

}  // namespace hangsight
