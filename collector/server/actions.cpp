#include "server/actions.h"

#include "codec/codec.h"
#include "core/watch/decision.h"
#include "core/watch/live.h"
#include "core/watch/notice.h"
#include "os/log.h"

namespace hangsight {
namespace {

constexpr Duration retry_pause = 3s;
// A requeue that stops half way would leave the job held.
constexpr int most_attempts = 40;

bool is_the_run(const std::optional<Job>& job, const Incident& incident, JobState state) {
  return job && job->key == incident.job.key && job->state == state;
}

Result<> carry_out(Controller& controller, const order::Act& act) {
  const Incident& incident = act.incident;
  if (incident.intended == Action::requeue)
    return controller.requeue(incident.job, suspect_nodes(incident.finding));
  return incident.intended == Action::cancel ? controller.cancel(incident.job)
                                             : controller.cancel_step(act.step);
}

void log_if_failed(const Job& job, const Result<>& result) {
  if (!result) log_warning("job {}: {}", job.label, result.error());
}

}  // namespace

void Actions::begin(order::Act act, Done done) {
  const auto ticket = cases_.insert(cases_.end(), {std::move(act), std::move(done)});
  ticket->act.resuming ? resume(ticket) : give_notice(ticket);
}

// A job may have been suspended, or have ended, at any moment since it was looked at.
void Actions::if_still_running(Ticket ticket, std::function<void(const Job&)> work, Duration pause,
                               Stage next) {
  services_.slurm.run(
      [&controller = services_.controller, incident = ticket->act.incident,
       work = std::move(work)]() -> Result<> {
        const auto job = controller.job(incident.job.label);
        if (!job) return failure(job.error());
        if (!is_the_run(*job, incident, JobState::running)) return failure("the job was no longer running");
        work(**job);
        return {};
      },
      [=, this](const Result<>& running) {
        running ? go_on(ticket, pause, next) : end(ticket, Action::none, running.error());
      });
}

void Actions::give_notice(Ticket ticket) {
  const auto notify = [&controller = services_.controller,
                       text = notice_of(ticket->act.incident)](const Job& job) {
    log_if_failed(job, controller.notify(job, with_our_name(text)));
    // Slurm takes no comment once the job has ended.
    log_if_failed(job, controller.comment(job, text));
  };
  // The signal goes to the whole job, so it is not for one that keeps its other steps.
  const bool signals =
      services_.watch.settings.warning_signal && ticket->act.incident.intended != Action::cancel_step;
  if_still_running(ticket, notify, notice_time_, signals ? &Actions::give_signal : &Actions::check);
}

void Actions::give_signal(Ticket ticket) {
  const Settings& settings = services_.watch.settings;
  const auto signal = [&controller = services_.controller, number = settings.warning_signal](const Job& job) {
    if (number) log_if_failed(job, controller.signal(job, *number));
  };
  if_still_running(ticket, signal, settings.warning_wait, &Actions::check_after_signal);
}

void Actions::check(Ticket ticket) {
  if_still_running(ticket, [](const Job&) {}, Duration{}, &Actions::strike);
}

// A job that has saved its work and exited is still to be requeued.
void Actions::check_after_signal(Ticket ticket) {
  services_.slurm.run([&controller = services_.controller,
                       label = ticket->act.incident.job.label] { return controller.job(label); },
                      [=, this](const Result<std::optional<Job>>& job) {
                        Incident& incident = ticket->act.incident;
                        if (!job || !is_the_run(*job, incident, JobState::ended)) return check(ticket);
                        incident.job.state = JobState::ended;
                        strike(ticket);
                      });
}

void Actions::resume(Ticket ticket) {
  services_.slurm.run([&controller = services_.controller,
                       label = ticket->act.incident.job.label] { return controller.job(label); },
                      [=, this](const Result<std::optional<Job>>& job) {
                        if (!job) return go_on(ticket, retry_pause, &Actions::resume);
                        const Incident& incident = ticket->act.incident;
                        const bool untouched = is_the_run(*job, incident, JobState::running) ||
                                               is_the_run(*job, incident, JobState::suspended) ||
                                               is_the_run(*job, incident, JobState::ended);
                        if (untouched || incident.intended == Action::cancel_step)
                          return end(ticket, Action::none, "");
                        const bool may_be_held =
                            incident.intended == Action::requeue && *job && (*job)->key != incident.job.key;
                        may_be_held ? strike(ticket) : end(ticket, incident.intended, "");
                      });
}

void Actions::strike(Ticket ticket) {
  const order::Act& act = ticket->act;
  if (act.incident.intended == Action::cancel_step && act.step.empty()) {
    for (const std::string& node : act.nodes)
      services_.agents.send(node, {topic::end_world, encode(act.ref)});
    return end(ticket, Action::cancel_step, "");
  }
  if (act.incident.intended == Action::requeue) {
    const JobRef next{act.ref.job.number, act.ref.job.restart + 1, act.ref.job.uid};
    services_.agents.broadcast(
        {topic::reminder, encode(Reminder{next, with_our_name(reminder_of(act.incident))})});
  }
  services_.slurm.run([&controller = services_.controller, act] { return carry_out(controller, act); },
                      [=, this](const Result<>& result) {
                        const Action intended = ticket->act.incident.intended;
                        if (result) return end(ticket, intended, "");
                        const bool again = intended == Action::requeue && ++ticket->attempts < most_attempts;
                        again ? go_on(ticket, retry_pause, &Actions::strike)
                              : end(ticket, Action::none, result.error());
                      });
}

void Actions::go_on(Ticket ticket, Duration pause, Stage next) {
  ticket->timer = services_.loop.after(pause, [=, this] { (this->*next)(ticket); });
}

void Actions::end(Ticket ticket, Action done, std::string reason) {
  const Case finished = std::move(*ticket);
  cases_.erase(ticket);
  if (!reason.empty()) log_warning("job {}: not acted on: {}", finished.act.incident.job.label, reason);
  finished.done({finished.act.ref, done, std::move(reason)});
}

}  // namespace hangsight
