#include "server/inquiries.h"

#include "codec/codec.h"
#include "core/diagnose.h"
#include "core/watch/assemble.h"
#include "core/watch/live.h"
#include "os/log.h"
#include "os/users.h"

namespace hangsight {
namespace {

// Above the capture's own deadline, with room for the agent's other captures.
constexpr Duration testimony_deadline = 45s;

}  // namespace

void Inquiries::open(Look look, std::int32_t samples, Done done) {
  const std::uint64_t serial = ++last_serial_;
  services_.slurm.run(
      [&controller = services_.controller, look] {
        return controller.job(look.label).map([&](const std::optional<Job>& job) {
          // Slurm forgets a job some minutes after its end, which a spooled failure may have outlasted.
          return job.value_or(Job{.key = look.ref.job.key(),
                                  .label = look.label,
                                  .uid = look.ref.job.uid,
                                  .user = user_name(look.ref.job.uid),
                                  .state = JobState::forgotten});
        });
      },
      [this, serial](const Result<Job>& job) { take_job(serial, job); });
  inquiries_[serial] = {.look = std::move(look), .samples = samples, .done = std::move(done)};
}

void Inquiries::take_job(std::uint64_t serial, const Result<Job>& job) {
  Inquiry& inquiry = inquiries_.at(serial);
  const Look& look = inquiry.look;
  if (!job) return end(serial, failure(job.error()));
  if (job->uid != look.ref.job.uid) return end(serial, Verdict{});
  inquiry.verdict.job = *job;
  const bool is_described = look.ref.job.is_run_of(*job) && job->state != JobState::forgotten;
  if (!look.ref.job.is_run_of(*job)) {
    inquiry.verdict.job.key = look.ref.job.key();
    inquiry.verdict.job.state = JobState::ended_by_slurm;
  }
  services_.archive.incidents_of(look.ref.job.number, [=, this](Result<std::vector<Incident>> earlier) {
    if (!earlier) return end(serial, failure(earlier.error()));
    Verdict& verdict = inquiries_.at(serial).verdict;
    // Slurm's numbers come round again.
    std::erase_if(*earlier, [&](const Incident& other) {
      return other.job.uid != verdict.job.uid || other.job.key.restart > verdict.job.key.restart ||
             (other.job.key == verdict.job.key && is_described && other.job.started != verdict.job.started);
    });
    verdict.earlier = *std::move(earlier);
    summon(serial);
  });
}

void Inquiries::summon(std::uint64_t serial) {
  Inquiry& inquiry = inquiries_.at(serial);
  const Look& look = inquiry.look;
  const Message summons{topic::summons,
                        encode(Summons{serial, look.ref, look.frame.timeout, inquiry.samples})};
  for (const std::string& node : look.nodes) {
    if (services_.agents.send(node, summons)) {
      inquiry.awaited.insert(node);
    } else {
      inquiry.parts.push_back({.gaps = {{node, {}, "its agent does not answer"}}});
    }
  }
  if (inquiry.awaited.empty()) return conclude(serial);
  inquiry.deadline = services_.loop.after(testimony_deadline, [this, serial] {
    for (const std::string& node : std::set(inquiries_.at(serial).awaited)) give_up_on(serial, node);
  });
}

void Inquiries::take_testimony(const std::string& node, std::string body) {
  thinkers_.run([body = std::move(body)] { return decode<Testimony>(body); },
                [this, node](Result<Testimony> testimony) {
                  if (!testimony)
                    return log_warning("{}: cannot read its evidence: {}", node, testimony.error());
                  const auto found = inquiries_.find(testimony->serial);
                  if (found == inquiries_.end() || found->second.awaited.erase(node) == 0) return;
                  found->second.parts.push_back(std::move(testimony->part));
                  if (found->second.awaited.empty()) conclude(found->first);
                });
}

void Inquiries::take_disconnection(const std::string& node) {
  for (auto& [serial, inquiry] : inquiries_) give_up_on(serial, node);
}

void Inquiries::give_up_on(std::uint64_t serial, const std::string& node) {
  Inquiry& inquiry = inquiries_.at(serial);
  if (inquiry.awaited.erase(node) == 0) return;
  inquiry.parts.push_back({.gaps = {{node, {}, "its agent sent no evidence"}}});
  if (inquiry.awaited.empty()) conclude(serial);
}

void Inquiries::conclude(std::uint64_t serial) {
  Inquiry& inquiry = inquiries_.at(serial);
  inquiry.deadline.reset();
  thinkers_.run(
      [look = inquiry.look, verdict = std::move(inquiry.verdict),
       parts = std::move(inquiry.parts)]() mutable {
        verdict.evidence = std::make_shared<const Snapshot>(assemble(look, verdict.job, std::move(parts)));
        verdict.finding = diagnose(*verdict.evidence);
        return std::move(verdict);
      },
      [this, serial](Verdict verdict) { end(serial, std::move(verdict)); });
}

void Inquiries::end(std::uint64_t serial, Result<Verdict> verdict) {
  const auto entry = inquiries_.extract(serial);
  const Inquiry& inquiry = entry.mapped();
  if (!verdict) log_warning("job {}: cannot look at it: {}", inquiry.look.label, verdict.error());
  inquiry.done(std::move(verdict));
}

}  // namespace hangsight
