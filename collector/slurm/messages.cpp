#include "slurm/messages.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "core/text.h"
#include "os/command.h"
#include "slurm/cluster_query.h"
#include "slurm/commands.h"
#include "slurm/job_record.h"

namespace hangsight::slurm {
namespace {

constexpr std::string_view our_mark = "[hangsight: ";

std::string one_line(std::string text) {
  std::replace_if(
      text.begin(), text.end(), [](unsigned char letter) { return std::iscntrl(letter) != 0; }, ' ');
  return text;
}

std::string with_our_part(std::string comment, std::string text) {
  if (const std::size_t start = comment.find(our_mark); start != std::string::npos) {
    const std::size_t end = std::min(comment.find(']', start), comment.size() - 1);
    const std::size_t gap = start > 0 && comment[start - 1] == ' ' ? 1 : 0;
    comment.erase(start - gap, end + 1 - start + gap);
  }
  if (text.empty()) return comment;
  std::replace(text.begin(), text.end(), '[', '(');
  std::replace(text.begin(), text.end(), ']', ')');
  return fmt::format("{}{}{}{}]", comment, comment.empty() ? "" : " ", our_mark, one_line(std::move(text)));
}

// The user chose it, and mail programs take "-x" as an option, "|x" as a command, and "/x" or "+x" as a file.
bool is_plain_address(std::string_view list) {
  const auto addresses = split(list, ',');
  return !list.starts_with(',') &&
         std::all_of(addresses.begin(), addresses.end(), [](std::string_view address) {
           return std::isalnum(static_cast<unsigned char>(address.front())) != 0 &&
                  std::all_of(address.begin(), address.end(), [](unsigned char letter) {
                    return std::isalnum(letter) != 0 ||
                           std::string_view("@._+-=").find(static_cast<char>(letter)) !=
                               std::string_view::npos;
                  });
         });
}

// Some mail programs run a line that starts with a tilde as a command, and the body quotes the job.
std::string without_escapes(std::string_view body) {
  std::string safe;
  for (const char letter : body) {
    if (letter == '~' && (safe.empty() || safe.back() == '\n')) safe += ' ';
    safe += letter;
  }
  return safe;
}

}  // namespace

Result<> notify_job(const Job& job, const std::string& text) {
  // This command reads only the digits at the start of a label, which for an array name another task.
  return order({"scontrol", "--", "notify", std::to_string(job.key.number), one_line(text)});
}

Result<> comment_on_job(const Job& job, const std::string& text) {
  const auto records = job_records(job.label);
  if (!records) return failure(records.error());
  if (records->empty()) return failure(fmt::format("job {} is not known to Slurm", job.label));
  const Job& now = records->front().job;
  const std::string comment = with_our_part(now.admin_comment, text);
  if (comment == now.admin_comment) return {};
  return order({"scontrol", "update", "JobId=" + now.label, "AdminComment=" + comment});
}

Result<> mail_owner(const Job& job, const std::string& subject, const std::string& body) {
  if (job.mail_to.empty()) return {};
  if (!is_plain_address(job.mail_to)) {
    return failure(
        fmt::format("job {}: no mail is sent, since its --mail-user is not a plain address", job.label));
  }
  const auto cluster = query_cluster();
  if (!cluster) return failure(cluster.error());
  return output_of({.arguments = {cluster->mail_program, "-s", one_line(subject), job.mail_to},
                    .input = without_escapes(body),
                    .environment = {fmt::format("SLURM_JOB_ID={}", job.key.number),
                                    fmt::format("SLURM_JOBID={}", job.key.number),
                                    fmt::format("SLURM_JOB_UID={}", job.uid), "SLURM_JOB_USER=" + job.user,
                                    "SLURM_JOB_NAME=" + job.name, "SLURM_JOB_ACCOUNT=" + job.account,
                                    "SLURM_JOB_PARTITION=" + job.partition, "SLURM_JOB_NODELIST=" + job.nodes,
                                    "SLURM_JOB_MAIL_TYPE=Hangsight"}})
      .map([](const std::string&) {});
}

}  // namespace hangsight::slurm
