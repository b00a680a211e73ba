#include "errors.h"

#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "error_classes.h"
#include "mpi_library.h"
#include "page_file.h"
#include "stacks.h"
#include "thread.h"

namespace hangsight::probe {
namespace {

using ErrorText = decltype(abi::Error::text);

// `function` is MPI's own name for the call, such as "MPI_Comm_rank" or "internal_Comm_rank: ...".
void note_call(abi::Error& error, const char* function) {
  const char* name = function != nullptr ? std::strchr(function, '_') : nullptr;
  if (self.shown != nullptr && self.shown->head.inside != 0) {
    error.record = current_call();
  } else if (name != nullptr) {
    const auto length = static_cast<int>(std::strcspn(name, ": "));
    std::snprintf(error.unwrapped_call.data(), error.unwrapped_call.size(), "MPI%.*s", length, name);
  } else {
    write_text(error.unwrapped_call, "MPI");
  }
}

// The first error is kept for as long as it stands, but one that is fatal goes before one that returned.
void note_error(int error_class, const char* text, const char* function, bool fatal) {
  abi::Error error{.stack = calling_stack()};
  note_call(error, function);
  const std::string_view name = error_class_name(error_class);
  std::snprintf(error.error_class.data(), error.error_class.size(), "MPI_ERR_%.*s",
                static_cast<int>(name.size()), name.data());
  write_text(error.text, text);
  save_modules();

  const TableLock lock;
  abi::FailureMark& mark = page->header.error;
  if (stands(mark) && (is_for_good(mark) || !fatal)) return;
  mark.set = 0;
  keep_order();
  page->error = error;
  keep_order();
  mark = mark_failure(fatal);
}

void note_error_code(int code, const char* function, bool fatal) {
  ErrorText text{};
  int length = 0;
  const int error_class = error_class_of(code);
  if (error_class != 0 && page->header.phase != abi::Phase::finalized) {
    ask("PMPI_Error_string", code, text.data(), &length);
  }
  note_error(error_class, text.data(), function, fatal);
}

// Open MPI calls its fatal handlers through pointers in the objects behind MPI_ERRORS_ARE_FATAL and
// MPI_ERRORS_ABORT, with the name of the call as the third argument.
constexpr std::array<abi::Text<40>, 6> handler_names{{{"ompi_mpi_errors_are_fatal_comm_handler"},
                                                      {"ompi_mpi_errors_are_fatal_file_handler"},
                                                      {"ompi_mpi_errors_are_fatal_win_handler"},
                                                      {"ompi_mpi_errors_abort_comm_handler"},
                                                      {"ompi_mpi_errors_abort_file_handler"},
                                                      {"ompi_mpi_errors_abort_win_handler"}}};

template <std::size_t Handler>
void on_open_mpi_error(void* object, int* code, const char* function, void* rest) {
  if (owns_page() && code != nullptr) note_error_code(*code, function, true);
  const Word handler = mpi.object.address_of(handler_names[Handler].data());
  reinterpret_cast<void (*)(void*, int*, ...)>(handler)(object, code, function, rest);
}

template <std::size_t... Handler>
void watch_open_mpi(std::index_sequence<Handler...>) {
  constexpr int errors_are_fatal = 1;
  constexpr int errors_abort = 3;
  constexpr std::size_t words_with_handlers = 16;
  const std::array real{mpi.object.address_of(handler_names[Handler].data())...};
  const std::array ours{reinterpret_cast<Word>(on_open_mpi_error<Handler>)...};
  for (const int index : {errors_are_fatal, errors_abort}) {
    auto* object = reinterpret_cast<Word*>(from_fortran("PMPI_Errhandler_f2c", index));
    for (std::size_t i = 0; object != nullptr && i < words_with_handlers; ++i) {
      const auto* found = std::find(real.begin(), real.end(), object[i]);
      if (object[i] != 0 && found != real.end()) object[i] = ours[found - real.begin()];
    }
  }
}

// The MPICH family has no such pointer, but on its way out it prints
// "Abort(CODE) on node 0 (rank 0 in comm 0): Fatal error in FUNCTION: TEXT".
void read_mpich_message(const char* message) {
  constexpr const char* marker = "Fatal error in ";
  constexpr std::string_view abort = "Abort(";
  const char* function = std::strstr(message, marker);
  if (function == nullptr || !owns_page()) return;
  function += std::strlen(marker);
  const char* text = std::strstr(function, ": ");
  const bool coded = std::string_view(message).starts_with(abort);
  const int code = coded ? static_cast<int>(std::strtol(message + abort.size(), nullptr, 10)) : 0;
  note_error(error_class_of(code), text != nullptr ? text + 2 : "", function, true);
}

int on_fputs(const char* text, FILE* stream) {
  if (stream == stderr) read_mpich_message(text);
  return std::fputs(text, stream);
}

int on_vfprintf(FILE* stream, const char* format, va_list arguments) {
  if (stream == stderr) {
    ErrorText message{};
    va_list copy;
    va_copy(copy, arguments);
    std::vsnprintf(message.data(), message.size(), format, copy);
    va_end(copy);
    read_mpich_message(message.data());
  }
  return std::vfprintf(stream, format, arguments);
}

int on_fprintf(FILE* stream, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int written = on_vfprintf(stream, format, arguments);
  va_end(arguments);
  return written;
}

int on_checked_fprintf(FILE* stream, int, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int written = on_vfprintf(stream, format, arguments);
  va_end(arguments);
  return written;
}

void watch_mpich() {
  Patcher patcher(mpi.object);
  mpi.object.each_import([&](Word* slot, std::string_view name) {
    if (name == "fputs") patcher.write(slot, reinterpret_cast<Word>(on_fputs));
    if (name == "fprintf") patcher.write(slot, reinterpret_cast<Word>(on_fprintf));
    if (name == "__fprintf_chk") patcher.write(slot, reinterpret_cast<Word>(on_checked_fprintf));
  });
}

}  // namespace

bool is_argument_error(int code) {
  // In every family, the classes for bad arguments come first.
  const int error_class = error_class_of(code);
  return error_class > 0 && error_class <= (mpi.family == Family::mpich ? 12 : 13);
}

void note_returned_error(int code) { note_error_code(code, nullptr, false); }

void watch_fatal_errors() {
  if (mpi.family == Family::open_mpi) {
    watch_open_mpi(std::make_index_sequence<handler_names.size()>());
  } else {
    watch_mpich();
  }
}

}  // namespace hangsight::probe
