#include "codec/codec.h"
#include "core/snapshot.h"
#include "fuzzer.h"

int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace hangsight;
  const auto snapshot = decode<Snapshot>({data, size});
  if (snapshot) require(decode<Snapshot>(encode(*snapshot)) == snapshot, "a snapshot survives the wire");
  return 0;
}
