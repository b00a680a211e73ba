#include "page/threads.h"

#include <map>
#include <set>
#include <span>

#include "page/copies.h"

namespace hangsight::page {
namespace {

using abi::Role;

constexpr std::size_t most_pending = 4096;

class ThreadReader {
 public:
  ThreadReader(const abi::Page& page, const OperationReader& operations)
      : operations_(operations), requests_(copied_rows(page.requests)) {
    std::erase_if(requests_, [](const abi::Request& request) {
      return request.state != abi::RequestState::active && request.state != abi::RequestState::inactive;
    });
    std::sort(requests_.begin(), requests_.end(),
              [](const auto& a, const auto& b) { return a.serial < b.serial; });
    for (const abi::Request& request : requests_) {
      Known& known = by_handle_[request.handle];
      known = {&request, known.uses + 1 + request.sharers};
    }
  }

  std::optional<ThreadCall> read(const abi::Thread& thread) const {
    // A call that changes under the copy is not one that anybody waits in, so a few tries are enough.
    for (int tries = 0; tries < 16; ++tries) {
      const abi::ThreadHead head = copied(thread.head);
      if (head.tid <= 0) return std::nullopt;
      std::optional<ThreadCall> call =
          is_blocked(head) ? blocking_call(thread, head) : polling_call(thread, head);
      const abi::ThreadHead after = copied(thread.head);
      const bool same_call = !is_blocked(head) || after.inside == head.inside;
      if (same_call && after.returned == head.returned && after.progress == head.progress) return call;
    }
    return std::nullopt;
  }

  // False if some were left out.
  bool list_pending(std::vector<Operation>& pending) const {
    for (const abi::Request& request : requests_) {
      // Requests share a handle only if they were complete from the start.
      if (request.state != abi::RequestState::active || by_handle_.at(request.handle).uses > 1) continue;
      if (pending.size() == most_pending) return false;
      if (auto operation = operations_.read_briefly(request.record)) pending.push_back(*std::move(operation));
    }
    return true;
  }

 private:
  struct Known {
    const abi::Request* newest = nullptr;
    std::size_t uses = 0;
  };
  using Seen = std::set<std::uint64_t>;

  void add_request(std::uint64_t handle, ThreadCall& call, Seen& seen) const {
    if (operations_.is_null_request(handle) || !seen.insert(handle).second) return;
    const auto found = by_handle_.find(handle);
    if (found != by_handle_.end() && found->second.newest->state != abi::RequestState::active) return;
    auto operation =
        found != by_handle_.end() ? operations_.read_briefly(found->second.newest->record) : std::nullopt;
    if (!operation) {
      call.unknown_requests = true;
      return;
    }
    if (found->second.uses > 1) operation->pattern = Pattern::local;
    call.requests.push_back(*std::move(operation));
  }

  void add_array(const abi::Thread& thread, std::size_t first, std::int64_t count, ThreadCall& call,
                 Seen& seen) const {
    if (first > thread.awaited.size() || static_cast<std::uint64_t>(count) > thread.awaited.size() - first) {
      call.unknown_requests = true;
      return;
    }
    for (const std::uint64_t& handle : std::span(thread.awaited).subspan(first, count)) {
      add_request(copied(handle), call, seen);
    }
  }

  std::optional<ThreadCall> blocking_call(const abi::Thread& thread, const abi::ThreadHead& head) const {
    const abi::Record current = copied(thread.history[head.returned % thread.history.size()]);
    if (current.call + 1U != head.inside) return std::nullopt;
    ThreadCall call{.thread = head.tid, .operation = *operations_.read(current)};
    const abi::CallSpec& spec = *spec_of(current.call);
    if (spec.shape != abi::Shape::wait) return call;
    Seen seen;
    if (spec.has(Role::requests)) {
      add_array(thread, head.first_awaited, current.count, call, seen);
    } else {
      add_request(current.number, call, seen);
    }
    return call;
  }

  static std::vector<abi::Record> failed_polls(const abi::Thread& thread, const abi::ThreadHead& head) {
    std::vector<abi::Record> failed;
    for (std::size_t i = 0; i < std::min<std::size_t>(head.polls, thread.polls.size()); ++i) {
      const abi::Poll poll = copied(thread.polls[i]);
      if (poll.found == 0 && spec_of(poll.record.call) != nullptr) failed.push_back(poll.record);
    }
    return failed;
  }

  void add_polled(const abi::Thread& thread, const abi::Record& poll, ThreadCall& call, Seen& seen) const {
    const abi::Shape shape = spec_of(poll.call)->shape;
    if (shape != abi::Shape::test && shape != abi::Shape::peek) {
      call.requests.push_back(*operations_.read(poll));
    } else if (poll.count == 0) {
      add_request(poll.number, call, seen);
    } else if (copied(thread.awaited[0]) == poll.number) {
      add_array(thread, 0, poll.count, call, seen);
    } else {
      call.unknown_requests = true;  // a later array has taken its place
    }
  }

  std::optional<ThreadCall> polling_call(const abi::Thread& thread, const abi::ThreadHead& head) const {
    const std::vector<abi::Record> polls = failed_polls(thread, head);
    const bool overflowed = head.polls > thread.polls.size();
    const auto repeated =
        std::find_if(polls.begin(), polls.end(), [](const auto& poll) { return poll.repeats != 0; });
    if (polls.empty() || (repeated == polls.end() && !overflowed)) return std::nullopt;
    ThreadCall call{.thread = head.tid,
                    .operation = *operations_.read(repeated != polls.end() ? *repeated : polls.back()),
                    .unknown_requests = overflowed,
                    .polling = true};
    const bool on_requests =
        call.operation.pattern == Pattern::all_of || call.operation.pattern == Pattern::any_of;
    if (polls.size() == 1 && !on_requests) return call;
    Seen seen;
    for (const abi::Record& poll : polls) add_polled(thread, poll, call, seen);
    // Any one of the things that it polls in turn may let it go on.
    if (polls.size() > 1) {
      call.operation = {
          .call = call.operation.call, .pattern = Pattern::any_of, .repeats = call.operation.repeats};
    }
    return call;
  }

  const OperationReader& operations_;
  std::vector<abi::Request> requests_;
  std::map<std::uint64_t, Known> by_handle_;
};

bool same_but_for_repeats(const Operation& a, Operation b) {
  b.repeats = a.repeats;
  return a == b;
}

// Appends the newest first, with equal neighbours folded, until there are `most`.
void add_history(const abi::Thread& thread, const OperationReader& operations, std::size_t most,
                 std::vector<Operation>& recent) {
  const std::uint64_t returned = copied(thread.head.returned);
  const std::size_t first = recent.size();
  for (std::uint64_t age = 1; age <= std::min<std::uint64_t>(returned, thread.history.size() - 1); ++age) {
    auto operation = operations.read(copied(thread.history[(returned - age) % thread.history.size()]));
    if (!operation) continue;
    if (recent.size() > first && same_but_for_repeats(recent.back(), *operation)) {
      recent.back().repeats += operation->repeats;
    } else if (recent.size() < most) {
      recent.push_back(*std::move(operation));
    } else {
      return;
    }
  }
}

}  // namespace

bool is_blocked(const abi::ThreadHead& head) {
  const abi::CallSpec* spec = head.tid > 0 && head.inside != 0 ? spec_of(head.inside - 1) : nullptr;
  return spec != nullptr && spec->blocks();
}

bool read_calls(const abi::Page& page, const OperationReader& operations, std::size_t most_recent,
                MpiState& state) {
  const ThreadReader reader(page, operations);
  const std::size_t threads = rows_used(page.threads);
  std::size_t awaited = 0;
  for (std::size_t row = 0; row < threads; ++row) {
    if (auto call = reader.read(page.threads.rows[row])) {
      awaited += call->requests.size();
      if (awaited > most_pending && !call->requests.empty()) {
        call->requests = std::vector<Operation>();
        call->unknown_requests = true;
      }
      state.calls.push_back(*std::move(call));
    }
    // The probe reads no clock, so threads' histories are not interleaved. Each gets a share, and the
    // first thread's comes last.
    const std::size_t room =
        std::min(most_recent, page.threads.rows[row].history.size() * 2) - state.recent.size();
    const std::size_t share = row + 1 == threads ? room : room - room / 2;
    add_history(page.threads.rows[row], operations, state.recent.size() + share, state.recent);
  }
  std::reverse(state.recent.begin(), state.recent.end());
  return reader.list_pending(state.pending);
}

}  // namespace hangsight::page
