#include "core/diagnosis/endings.h"

#include <sys/wait.h>

#include <algorithm>
#include <cctype>
#include <csignal>

namespace hangsight::diagnosis {
namespace {

std::optional<int> status_of(const RankState& rank) {
  return rank.process->death ? rank.process->death->status : std::nullopt;
}

bool is_clean_up_signal(int number) {
  return number == SIGTERM || number == SIGINT || number == SIGHUP || number == SIGKILL;
}

bool is_transport_error(const MpiError& error) {
  if (error.error_class.find("PROC_") != std::string::npos) return true;
  std::string text = error.text;
  std::ranges::transform(text, text.begin(), [](unsigned char letter) { return std::tolower(letter); });
  constexpr auto signs = spelt("connection", "by peer", "socket", "transport", "endpoint", "process fail",
                               "communication error", "unreachable", "broken pipe", "no such process");
  return std::ranges::any_of(signs,
                             [&](std::string_view sign) { return text.find(sign) != std::string::npos; });
}

bool is_in_blocking_call(const RankState& rank) {
  return std::ranges::any_of(rank.calls, [](const ThreadCall& call) { return !call.polling; });
}

Ending ending_by_signal(const World& world, const RankState& rank, int number) {
  const FatalSignal* record = rank.mpi() && rank.mpi()->fatal_signal ? &*rank.mpi()->fatal_signal : nullptr;
  if (number == SIGKILL) return Ending::killed;
  if (is_clean_up_signal(number))
    return record == nullptr || record->from_outside ? Ending::terminated : Ending::fault;
  if (number == SIGPIPE) return rank.mpi() ? Ending::cut_off : Ending::quit;
  const bool by_mpi = number == SIGABRT && record != nullptr && !record->from_outside &&
                      is_in_blocking_call(rank) && !world.facts(record->stack).user_code_inside;
  return by_mpi ? Ending::cut_off : Ending::fault;
}

}  // namespace

std::optional<int> fatal_signal_number(const RankState& rank) {
  if (rank.mpi() && rank.mpi()->fatal_signal) return rank.mpi()->fatal_signal->number;
  const std::optional<int> status = status_of(rank);
  return status && WIFSIGNALED(*status) ? std::optional(WTERMSIG(*status)) : std::nullopt;
}

const MpiError* fatal_error(const RankState& rank) {
  const auto& mpi = rank.mpi();
  if (!mpi || !mpi->error || mpi->error->survived || mpi->phase == Phase::finalized) return nullptr;
  // MPICH 5 asks the launcher to abort, runs on with the bad argument, and may crash before it is killed.
  const auto is_that_call = [&](const ThreadCall& call) { return call.operation == mpi->error->operation; };
  if (!mpi->fatal_signal && std::ranges::any_of(rank.calls, is_that_call)) return &*mpi->error;
  // MPI ends a rank by abort(), exit() or the launcher. Any other signal is news of its own.
  const int signal = fatal_signal_number(rank).value_or(SIGABRT);
  return signal == SIGABRT || is_clean_up_signal(signal) ? &*mpi->error : nullptr;
}

std::optional<StackId> last_stack(const RankState& rank) {
  if (const MpiError* error = fatal_error(rank); error != nullptr && error->stack) return error->stack;
  return rank.mpi() && rank.mpi()->fatal_signal ? rank.mpi()->fatal_signal->stack : std::nullopt;
}

Ending ending_of(const World& world, const RankState& rank) {
  const auto& mpi = rank.mpi();
  const std::optional<int> status = status_of(rank);
  const bool finalized = mpi && mpi->phase == Phase::finalized;
  if (status == 0) return mpi && !finalized ? Ending::quit : Ending::none;
  // A rank that asks the launcher to abort the job can outlive the others.
  const bool alive = !rank.process->death;
  if (alive && rank.stance == Stance::waiting && !rank.is_in(Pattern::abort)) return Ending::none;
  if (const MpiError* error = fatal_error(rank))
    return is_transport_error(*error) ? Ending::cut_off : Ending::fault;

  const std::optional<int> signal = fatal_signal_number(rank);
  const bool chose_to_end =
      rank.is_in(Pattern::abort) || (mpi && mpi->called_exit && !is_in_blocking_call(rank));
  if (alive) return rank.is_in(Pattern::abort) ? Ending::quit : Ending::none;
  if (signal && !is_clean_up_signal(*signal)) {
    return rank.is_in(Pattern::abort) && *signal == SIGABRT ? Ending::quit
                                                            : ending_by_signal(world, rank, *signal);
  }
  if (chose_to_end || finalized) return Ending::quit;
  if (signal) return ending_by_signal(world, rank, *signal);
  if (mpi && (mpi->called_exit || (status && is_in_blocking_call(rank)))) return Ending::left_call;
  return mpi && !status ? Ending::killed : Ending::quit;
}

}  // namespace hangsight::diagnosis
