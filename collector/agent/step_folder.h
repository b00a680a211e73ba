// Follows the plugin's step files.
#pragma once

#include <functional>
#include <memory>

#include "core/job.h"
#include "hangsight/result.h"
#include "os/descriptor.h"
#include "wire/loop.h"

namespace hangsight {

class StepFolder {
 public:
  using Update = std::function<void(const std::string& name, Step step)>;

  static Result<std::unique_ptr<StepFolder>> open(Loop& loop, const std::string& run_dir, Update update);
  StepFolder(Loop& loop, std::string folder, Descriptor changes, Update update);

  // Reports the files that have changed; the first time, all of them.
  void refresh();
  void remove(const std::string& name) const;

 private:
  std::string folder_;
  Descriptor changes_;
  Update update_;
  bool read_all_ = true;
  Subscription watch_;
};

}  // namespace hangsight
