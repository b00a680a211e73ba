#include "slurm/job_record.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/text.h"
#include "slurm/commands.h"

namespace hangsight::slurm {
namespace {

constexpr auto fields =
    spelt("JobArrayID", "JobID", "HetJobID", "RestartCnt", "Name", "UserID", "UserName", "Account",
          "Partition", "QOS", "State", "Reason", "NodeList", "ReqNodes", "NumCPUs", "NumNodes", "StartTime",
          "EndTime", "BatchFlag", "Requeue", "admin_comment", "exit_code", "PreemptTime", "PriorityLong",
          "Feature", "tres-per-node", "tres-per-job", "tres-per-task", "Reservation");

JobRecord record_of(const Row& row) {
  const auto text = [&row](std::string_view field) -> const std::string& {
    return row.at(static_cast<std::size_t>(std::find(fields.begin(), fields.end(), field) - fields.begin()));
  };
  const auto number = [&](std::string_view field) {
    return number_in<std::uint32_t>(text(field)).value_or(0);
  };
  const auto time = [&](std::string_view field) { return WallTime(std::chrono::seconds(number(field))); };

  Job job{.key = {number("HetJobID") != 0 ? number("HetJobID") : number("JobID"), number("RestartCnt")},
          .label = text("JobArrayID"),
          .name = text("Name"),
          .uid = number("UserID"),
          .user = text("UserName"),
          .account = text("Account"),
          .partition = text("Partition"),
          .qos = text("QOS"),
          .nodes = text("NodeList"),
          .required_nodes = text("ReqNodes"),
          .cpus = number("NumCPUs"),
          .started = time("StartTime"),
          .batch = number("BatchFlag") != 0,
          .may_requeue = number("BatchFlag") != 0 && number("Requeue") != 0,
          .admin_comment = text("admin_comment")};
  // Without a limit, Slurm makes up an end a year away.
  if (number("EndTime") != 0 && time("EndTime") - job.started < std::chrono::days(365))
    job.ends = time("EndTime");
  return {
      .job = std::move(job),
      .id = number("JobID"),
      .state = text("State"),
      .reason = text("Reason"),
      // Slurm 22.05 prints a wait status, and 24.11 "STATUS:SIGNAL".
      .exited_badly = text("exit_code").find_first_of("123456789") != std::string::npos,
      .preempted = number("PreemptTime") != 0,
      .held = text("PriorityLong") == "0",
      .node_count = number("NumNodes"),
      .needs_features =
          !(text("Feature") + text("tres-per-node") + text("tres-per-job") + text("tres-per-task")).empty(),
      .in_reservation = !text("Reservation").empty()};
}

bool is_label(std::string_view label) {
  const std::size_t mark = label.find_first_of("_+");
  return number_in<std::uint32_t>(label.substr(0, mark)).value_or(0) != 0 &&
         (mark == std::string_view::npos || number_in<std::uint32_t>(label.substr(mark + 1)));
}

// The word that follows `key` at or after `from`.
std::string word_after(std::string_view text, std::string_view key, std::size_t from) {
  const std::size_t start = text.find(key, from);
  if (start == std::string_view::npos) return "";
  text.remove_prefix(start + key.size());
  const std::string_view word = text.substr(0, text.find_first_of(" \n"));
  return std::string(word == "(null)" ? "" : word);
}

}  // namespace

Result<std::vector<JobRecord>> job_records(const std::string& label) {
  if (!is_label(label))
    return failure(fmt::format("'{}' is not a job id such as 8123, 8123_4 or 8123+1", label));
  const auto rows =
      ask_table({"squeue", "--all", "--states=all", "--jobs=" + label.substr(0, label.find('+'))}, fields);
  std::vector<JobRecord> records;
  if (!rows)
    return says_no_such_job(rows.error()) ? Result<std::vector<JobRecord>>(records) : failure(rows.error());
  std::transform(rows->begin(), rows->end(), std::back_inserter(records), record_of);

  const auto named = std::find_if(records.begin(), records.end(), [&](const JobRecord& record) {
    return record.job.label == label || std::to_string(record.id) == label;
  });
  // Given an array's own id, squeue lists all of its tasks.
  const std::uint32_t wanted = named == records.end() ? 0 : named->job.key.number;
  std::erase_if(records, [&](const JobRecord& record) { return record.job.key.number != wanted; });
  std::sort(records.begin(), records.end(), [](const auto& a, const auto& b) { return a.id < b.id; });
  return records;
}

// scontrol does not quote, so each field is sought only past the free text that is printed before it.
Result<> add_details(JobRecord& record) {
  Job& job = record.job;
  const auto shown = ask({"scontrol", "--all", "show", "job", job.label});
  if (!shown) return failure(shown.error());
  const std::string_view text = *shown;
  const std::size_t past_name = text.find("JobName=") + job.name.size();
  job.excluded_nodes = word_after(text, " ExcNodeList=", text.find("\n   ReqNodeList=", past_name));
  job.mail_to = word_after(text, "\n   MailUser=", text.rfind(job.batch ? "\n   StdOut=" : "\n   WorkDir="));
  return {};
}

std::string whole_job(const Job& job) { return job.label.substr(0, job.label.find('+')); }

}  // namespace hangsight::slurm
