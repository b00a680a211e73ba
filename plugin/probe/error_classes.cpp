#include "error_classes.h"

#include <algorithm>

#include "mpi_library.h"

namespace hangsight::probe {
namespace {

// Each list starts at class 1.
constexpr char open_mpi_classes[] =
    "BUFFER COUNT TYPE TAG COMM RANK REQUEST ROOT GROUP OP TOPOLOGY DIMS ARG UNKNOWN TRUNCATE OTHER INTERN "
    "IN_STATUS PENDING ACCESS AMODE ASSERT BAD_FILE BASE CONVERSION DISP DUP_DATAREP FILE_EXISTS FILE_IN_USE "
    "FILE INFO_KEY INFO_NOKEY INFO_VALUE INFO IO KEYVAL LOCKTYPE NAME NO_MEM NOT_SAME NO_SPACE NO_SUCH_FILE "
    "PORT QUOTA READ_ONLY RMA_CONFLICT RMA_SYNC SERVICE SIZE SPAWN UNSUPPORTED_DATAREP UNSUPPORTED_OPERATION "
    "WIN";

constexpr char mpich_classes[] =
    "BUFFER COUNT TYPE TAG COMM RANK ROOT GROUP OP TOPOLOGY DIMS ARG UNKNOWN TRUNCATE OTHER INTERN IN_STATUS "
    "PENDING REQUEST ACCESS AMODE BAD_FILE CONVERSION DUP_DATAREP FILE_EXISTS FILE_IN_USE FILE INFO INFO_KEY "
    "INFO_VALUE INFO_NOKEY IO NAME NO_MEM NOT_SAME NO_SPACE NO_SUCH_FILE PORT QUOTA READ_ONLY SERVICE SPAWN "
    "UNSUPPORTED_DATAREP UNSUPPORTED_OPERATION WIN BASE LOCKTYPE KEYVAL RMA_CONFLICT RMA_SYNC SIZE DISP "
    "ASSERT "
    "OTHER RMA_RANGE RMA_ATTACH RMA_SHARED RMA_FLAVOR";

constexpr char standard_classes[] =
    "BUFFER COUNT TYPE TAG COMM RANK REQUEST ROOT GROUP OP TOPOLOGY DIMS ARG UNKNOWN TRUNCATE OTHER INTERN "
    "PENDING IN_STATUS ACCESS AMODE ASSERT BAD_FILE BASE CONVERSION DISP DUP_DATAREP FILE_EXISTS FILE_IN_USE "
    "FILE INFO_KEY INFO_NOKEY INFO_VALUE INFO IO KEYVAL LOCKTYPE NAME NO_MEM NOT_SAME NO_SPACE NO_SUCH_FILE "
    "PORT QUOTA READ_ONLY RMA_ATTACH RMA_CONFLICT RMA_RANGE RMA_SHARED RMA_SYNC SERVICE SIZE SPAWN "
    "UNSUPPORTED_DATAREP UNSUPPORTED_OPERATION WIN RMA_FLAVOR PROC_ABORTED VALUE_TOO_LARGE SESSION";

constexpr int last_open_mpi_class = 71;
constexpr int mpich_class_bits = 0x7f;

}  // namespace

int error_class_of(int code) {
  // Open MPI's own codes are classes. To ask it about any other is an error in itself.
  if (mpi.family == Family::open_mpi) return code > 0 && code <= last_open_mpi_class ? code : 0;
  if (mpi.family == Family::mpich) return code > 0 ? code & mpich_class_bits : 0;
  int error_class = 0;
  return code > 0 && ask("PMPI_Error_class", code, &error_class) ? error_class : 0;
}

std::string_view error_class_name(int error_class) {
  std::string_view names = standard_classes;
  if (mpi.family == Family::open_mpi) names = open_mpi_classes;
  if (mpi.family == Family::mpich) names = mpich_classes;
  for (int number = 1; !names.empty(); ++number) {
    const std::size_t length = std::min(names.find(' '), names.size());
    if (number == error_class) {
      names.remove_suffix(names.size() - length);
      return names;
    }
    names.remove_prefix(std::min(length + 1, names.size()));
  }
  return "OTHER";
}

}  // namespace hangsight::probe
