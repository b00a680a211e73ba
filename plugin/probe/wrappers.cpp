// Makes a wrapper for each entry point from the table of calls.
#include "wrappers.h"

#include <algorithm>
#include <utility>

#include "completions.h"
#include "dispatch.h"
#include "repeats.h"

namespace hangsight::probe {
namespace {

// The calls whose latency programs notice get code of their own. The rest share dispatch().
constexpr std::array frequent_calls{
    abi::calls.find("Send"),    abi::calls.find("Recv"),      abi::calls.find("Sendrecv"),
    abi::calls.find("Isend"),   abi::calls.find("Irecv"),     abi::calls.find("Wait"),
    abi::calls.find("Waitall"), abi::calls.find("Waitany"),   abi::calls.find("Test"),
    abi::calls.find("Testany"), abi::calls.find("Allreduce"), abi::calls.find("Reduce"),
    abi::calls.find("Bcast"),   abi::calls.find("Barrier"),   abi::calls.find("Alltoall")};

template <std::size_t>
using Argument = Word;

template <std::size_t Entry, class = std::make_index_sequence<abi::calls[Entry / 2].arity>>
struct Wrapper;

template <std::size_t Entry, std::size_t... Position>
struct Wrapper<Entry, std::index_sequence<Position...>> {
  static constexpr abi::CallId id = Entry / 2;
  static constexpr abi::CallSpec spec = abi::calls[id];
  static constexpr bool completes = spec.shape == abi::Shape::wait || spec.shape == abi::Shape::test;

  [[gnu::noinline]] static int general(Argument<Position>... given) {
    Call::Arguments arguments{given...};
    return dispatch(Entry, arguments, reinterpret_cast<Word>(__builtin_return_address(0)));
  }

  [[gnu::flatten]] static int frequent(Argument<Position>... given) {
    // A jump, so general() still sees who called.
    if (self.frame != ThisThread::idle) [[unlikely]]
      return general(given...);
    Call::Arguments arguments{given...};
    const Call call{spec, id, false, arguments};
    if constexpr (id == abi::calls.find("Wait")) {
      if (const std::size_t home = plain_request(call)) [[likely]]
        return wait_at_home(call, home);
    } else if constexpr (!completes) {
      const Repeat& repeat = place_of<id>(call);
      if (is_repeat(call, repeat)) [[likely]]
        return repeated_call(call, repeat);
    }
    return unfamiliar(given...);
  }

  [[gnu::flatten, gnu::noinline]] static int unfamiliar(Argument<Position>... given) {
    Call::Arguments arguments{given...};
    const Call call{spec, id, false, arguments};
    if constexpr (completes) {
      return completion_call(call);
    } else {
      const int code = spec.shape == abi::Shape::blocking ? blocking_call(call) : starting_call(call);
      if (code == 0) keep_repeat(call, place_of<id>(call));
      return code;
    }
  }

  static Word address() {
    if constexpr (Entry % 2 == 0 && std::count(frequent_calls.begin(), frequent_calls.end(), id) != 0) {
      return reinterpret_cast<Word>(frequent);
    } else {
      return reinterpret_cast<Word>(general);
    }
  }
};

// By code rather than from a table of pointers, which every starting process would have to relocate.
template <std::size_t... Entry>
void list_each(Entries& wrappers, std::index_sequence<Entry...>) {
  [[maybe_unused]] const std::initializer_list<bool> in_order{
      (wrappers[Entry] = Wrapper<Entry>::address(), true)...};
}

}  // namespace

void list_wrappers(Entries& wrappers) { list_each(wrappers, std::make_index_sequence<Entries().size()>()); }

}  // namespace hangsight::probe
