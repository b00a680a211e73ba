// A year of a cluster's history, with causes planted in it among incidents that have none.
#pragma once

#include <cstdint>
#include <string_view>

#include "store/store.h"

namespace hangsight::year {

inline constexpr std::string_view bad_node = "n0017";   // freezes in one of six runs, whoever runs what
inline constexpr std::string_view busy_node = "n0001";  // is sound, and heads seven jobs in ten
inline constexpr std::string_view pinned_node =
    "n0030";  // is sound, and one user's crashing program lives there
inline constexpr std::string_view program_bug = "b0990001";  // the signature of the deadlock in "buggy"
inline constexpr std::string_view mpi_bug = "b0990002";      // of the hang that came with the upgrade
inline constexpr std::string_view old_mpi = "Open MPI 4.1.4";
inline constexpr std::string_view new_mpi = "Open MPI 5.0.1";

struct Shape {
  std::uint32_t seed = 1;
  std::uint32_t runs = 5000;
  std::uint32_t nodes = 48;
  std::uint32_t users = 20;
  std::uint32_t programs = 8;
  double mishaps = 0.04;  // the share of runs with an incident that has no planted cause
  bool with_bad_node = true;
};

void generate(Store& store, const Shape& shape);

}  // namespace hangsight::year
