#include "repeats.h"

namespace hangsight::probe {

int file_away_from_home(Word request, const Repeat& repeat) {
  Call::Arguments arguments;
  const Call call{abi::calls[repeat.record.call], repeat.record.call, false, arguments};
  call.word(Role::request) = request;
  file_started(call, repeat.notes.object);
  return 0;
}

}  // namespace hangsight::probe
