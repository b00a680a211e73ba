// The commands about jobs that are running now.
#include <CLI/CLI.hpp>
#include <memory>

#include "commands/jobs.h"
#include "commands/run.h"
#include "commands/snapshot.h"
#include "commands/status.h"
#include "doctor/doctor.h"
#include "hangsight/abi/duration.h"
#include "options/options.h"

namespace hangsight {
namespace {

void add_status(CLI::App& app, Session& session, const std::string& name, const std::string& purpose) {
  auto json = std::make_shared<bool>();
  CLI::App* command = app.add_subcommand(name, purpose);
  command->add_flag("--json", *json, "Print JSON");
  command->footer("Example:\n  hangsight " + name);
  command->callback(
      [=, &session] { session.command = [=, &session] { return status(session, name, *json); }; });
}

void add_jobs(CLI::App& app, Session& session) {
  auto style = std::make_shared<TableStyle>();
  CLI::App* command = app.add_subcommand("jobs", "List what is being watched now, and under which policy");
  add_style(*command, *style);
  command->footer("Examples:\n  hangsight jobs\n  hangsight jobs --format job,quiet,probed,ranks");
  command->callback([=, &session] { session.command = [=, &session] { return jobs(session, *style); }; });
}

void add_snapshot(CLI::App& app, Session& session) {
  auto question = std::make_shared<SnapshotQuestion>();
  auto json = std::make_shared<bool>();
  CLI::App* command = app.add_subcommand("snapshot", "Capture a running job now, store it and show it");
  command->add_option("job", question->job, "As squeue shows it")->required()->type_name("JOB");
  command->add_option("--samples", question->samples, "Stacks for each thread, a moment apart; 1 by default")
      ->check(CLI::Range(1, most_samples).description(""))
      ->type_name("N");
  command->add_flag("--json", *json, "Print JSON, as show does");
  command->footer("Examples:\n  hangsight snapshot 8123\n  hangsight snapshot 8123_4 --samples 5");
  command->callback(
      [=, &session] { session.command = [=, &session] { return snapshot(session, *question, *json); }; });
}

#ifdef HANGSIGHT_SLURM
void add_doctor(CLI::App& app, Session& session) {
  auto request = std::make_shared<DoctorRequest>();
  CLI::App* command = app.add_subcommand("doctor", "Check the installation, and say how to mend it");
  CLI::Option* test =
      command->add_flag("--test", request->test, "Also submit a job that hangs, and follow it");
  command->add_option("-p,--partition", request->partition, "Where to submit it")
      ->needs(test)
      ->type_name("NAME");
  command->footer("Examples:\n  hangsight doctor\n  hangsight doctor --test --partition debug");
  command->callback([=, &session] { session.command = [=, &session] { return doctor(session, *request); }; });
}
#endif

template <class Parse>
void add_duration(CLI::App& command, const std::string& flag, Duration& target, Parse parse,
                  const std::string& help) {
  const auto take = [=, &target](const std::string& text) {
    const auto duration = parse(text);
    if (!duration) throw CLI::ValidationError(flag, "'" + text + "' is not a time; " + abi::duration_forms);
    target = *duration;
  };
  command.add_option_function<std::string>(flag, take, help)->type_name("TIME");
}

void add_run(CLI::App& app, Session& session) {
  auto request = std::make_shared<RunRequest>();
  Settings& settings = request->settings;
  settings.mode = Mode::cancel;
  CLI::App* command =
      app.add_subcommand("run", "Watch one command on this machine, with no Slurm and no server");
  const auto at_least_a_second = [](std::string_view text) {
    const auto duration = abi::parse_duration(text);
    return duration >= 1s ? duration : std::nullopt;
  };
  add_duration(*command, "--timeout", settings.timeout, at_least_a_second,
               "Time without progress before a look; 15 minutes by default");
  add_duration(*command, "--silence", settings.silence_limit, abi::parse_silence_limit,
               "Stop it if it writes nothing for this long; off by default");
  command
      ->add_option_function<std::string>(
          "--action", [&settings](const std::string& name) { settings.mode = *named<Mode>(name); },
          "report, or cancel (the default)")
      ->check(CLI::IsMember({"report", "cancel"}).description(""))
      ->type_name("ACTION");
  command
      ->add_option("--database", session.database,
                   "Where to store incidents; ~/.local/state/hangsight/incidents.db by default")
      ->type_name("FILE");
  command->footer(
      "Give the command after --. The exit status is its own, or 124 if it was stopped as hung.\n\n"
      "Examples:\n  hangsight run -- mpirun -n 4 ./solver\n"
      "  hangsight run --timeout 30s --action report -- ./tests.sh");
  command->callback([=, &session] {
    request->command = session.trailing;
    if (request->command.empty()) throw CLI::RequiredError("A command after --");
    session.command = [=, &session] { return run(session, *request); };
  });
}

}  // namespace

void add_live_commands(CLI::App& app, Session& session) {
  add_jobs(app, session);
  add_snapshot(app, session);
  add_run(app, session);
  add_status(app, session, topic::status, "Say whether the server answers, and what it watches");
#ifdef HANGSIGHT_SLURM
  add_doctor(app, session);
#endif
  add_status(app, session, topic::pause, "Only report, until 'resume' (admins)");
  add_status(app, session, topic::resume, "Act on hung jobs again (admins)");
}

}  // namespace hangsight
