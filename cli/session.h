#pragma once

#include <functional>
#include <string>
#include <vector>

#include "codec/codec.h"
#include "core/clock.h"

namespace hangsight {

// One run of the CLI: where its answers come from, and what it was told to do.
struct Session {
  std::string config;
  std::string database;               // when set, it is read directly and no server is asked
  std::vector<std::string> trailing;  // the command that `run` is to watch
  // Set while parsing. It returns the exit status; an error is printed as one line, with status 1.
  std::function<Result<int>()> command;

  Result<std::string> ask_text(const std::string& topic, const std::string& body, Duration deadline) const;

  template <class Answer, class Question>
  Result<Answer> ask(const std::string& topic, const Question& question, Duration deadline = 1min) const {
    return ask_text(topic, encode(question), deadline).and_then(decode<Answer>);
  }
};

}  // namespace hangsight
