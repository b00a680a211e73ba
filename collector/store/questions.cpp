#include "store/questions.h"

#include <fmt/core.h>

#include "codec/codec.h"
#include "store/answers/answers.h"

namespace hangsight {
namespace {

template <class Answer, class Question>
Result<std::string> reply(Db& db, const Viewer& viewer, std::string_view body,
                          Result<Answer> (*find)(Db&, const Viewer&, const Question&)) {
  const Result<Question> question = decode<Question>(body);
  if (!question) return failure("the question cannot be read: " + question.error());
  Result<Answer> found;
  const Result<> read = in_read_transaction(db, [&] { found = find(db, viewer, *question); });
  if (!read) return failure(read.error());
  if (!found) return failure(found.error());
  return encode(*found);
}

}  // namespace

Result<std::string> answer(Store& store, const Viewer& viewer, std::string_view topic,
                           std::string_view body) {
  Db& db = store.connection();
  if (topic == "show") return reply(db, viewer, body, find_report);
  if (topic == "list") return reply(db, viewer, body, list_incidents);
  if (topic == "nodes") return reply(db, viewer, body, rank_nodes);
  if (topic == "signatures") return reply(db, viewer, body, list_faults);
  if (topic == "summary") return reply(db, viewer, body, summarise);
  if (topic == "metrics") return reply(db, viewer, body, measure);
  if (topic == "sql") return reply(db, viewer, body, run_sql);
  return failure(
      fmt::format("'{:.40}' is not a question that this release answers; upgrade the server", topic));
}

}  // namespace hangsight
