// Lets the shell tests read step files and call the Controller. It prints JSON, or an error and exits 1.
#include <fmt/core.h>

#include "codec/json.h"
#include "node/step_files.h"
#include "os/files.h"
#include "slurm/slurm.h"

namespace {

using namespace hangsight;
using Words = std::vector<std::string>;

Json step_json(const Step& step, const std::string& path) {
  Json tasks = Json::array();
  for (const Task& task : step.tasks) {
    Json& entry = tasks.emplace_back(Json{{"number", task.number}, {"process", task.process}});
    if (task.death) entry.update({{"status", *task.death->status}, {"ended", task.death->at}});
  }
  return {{"path", path},          {"job", step.job},   {"label", step.label},   {"id", step.id},
          {"uid", step.uid},       {"gid", step.gid},   {"script", step.script}, {"choices", step.choices},
          {"keeper", step.keeper}, {"size", step.size}, {"output", step.output}, {"finished", step.finished},
          {"tasks", tasks}};
}

Json steps_in(const Words& run_dirs) {
  Json steps = Json::array();
  for (const std::string& run_dir : run_dirs) {
    for (const std::string& name : list_folder(steps_folder(run_dir))) {
      if (name.starts_with('.')) continue;
      const std::string path = steps_folder(run_dir) + "/" + name;
      if (const auto step = read_file(path).and_then(parse_step_file))
        steps.push_back(step_json(*step, path));
    }
  }
  return steps;
}

Json cluster_json(const ClusterFacts& facts) {
  return {{"version", facts.version},           {"slurmd_timeout", facts.slurmd_timeout},
          {"slurm_uid", facts.slurm_uid},       {"slurmd_uid", facts.slurmd_uid},
          {"mail_program", facts.mail_program}, {"plugstack", facts.plugstack}};
}

Json health_json(const std::map<std::string, NodeHealth>& nodes) {
  Json json = Json::object();
  for (const auto& [node, health] : nodes) {
    json[node] = spelt("responding", "not-responding", "down").at(static_cast<std::size_t>(health));
  }
  return json;
}

Result<> act(Controller& slurm, const std::string& verb, Job job, const Words& words) {
  if (verb == "notify") return slurm.notify(job, words.at(0));
  if (verb == "comment") return slurm.comment(job, words.at(0));
  if (verb == "mail") return slurm.mail(job, words.at(0), words.at(1));
  if (verb == "signal") return slurm.signal(job, std::stoi(words.at(0)));
  if (verb == "cancel") return slurm.cancel(job);
  if (verb != "requeue") return failure("unknown verb " + verb);
  job.key.restart = static_cast<std::uint32_t>(std::stoul(words.at(0)));
  job.state = JobState::running;
  return slurm.requeue(job, {words.begin() + 1, words.end()});
}

Result<Json> run(const std::string& verb, const Words& words) {
  const auto slurm = slurm_controller();
  const auto done = [] { return Json("done"); };
  if (verb == "steps") return steps_in(words);
  if (verb == "cluster") return slurm->cluster().map(cluster_json);
  if (verb == "health") return slurm->health(words).map(health_json);
  if (verb == "cancel-step") return slurm->cancel_step(words.at(0)).map(done);

  const auto job = slurm->job(words.at(0));
  if (!job) return failure(job.error());
  if (verb == "job") return *job ? Json(**job) : Json();
  if (!*job) return failure("no such job");
  return act(*slurm, verb, **job, {words.begin() + 1, words.end()}).map(done);
}

}  // namespace

int main(int count, char** arguments) {
  const Words words(arguments, arguments + count);
  const auto answer = run(words.at(1), {words.begin() + 2, words.end()});
  fmt::print(answer ? stdout : stderr, "{}\n", answer ? json_text(*answer) : answer.error());
  return answer ? 0 : 1;
}
