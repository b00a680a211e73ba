// Turns the probe's records of calls into operations.
#pragma once

#include <optional>
#include <string>

#include "core/mpi_state.h"
#include "hangsight/abi/page.h"

namespace hangsight::page {

// Null for an id that this release does not know.
const abi::CallSpec* spec_of(std::uint64_t call);

// "MPI_Recv", or empty.
std::string call_name(std::uint64_t call);

class OperationReader {
 public:
  OperationReader(const abi::Page& page, const abi::Constants& constants)
      : page_(page), constants_(constants) {}

  // None if the record names no call.
  std::optional<Operation> read(const abi::Record& record) const;

  // The same without the members of its group, for lists that may be long.
  std::optional<Operation> read_briefly(const abi::Record& record) const;

  bool is_null_request(std::uint64_t handle) const { return handle == constants_.request_null; }

 private:
  void read_envelopes(const abi::CallSpec& spec, const abi::Record& record, Operation& operation) const;
  std::vector<Rank> group(std::uint32_t serial) const;

  const abi::Page& page_;
  abi::Constants constants_;
};

}  // namespace hangsight::page
