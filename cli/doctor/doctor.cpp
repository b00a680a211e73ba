#include "doctor/doctor.h"

#include <fmt/core.h>

#include "doctor/trial.h"
#include "render/terminal.h"

namespace hangsight {

Result<int> doctor(const Session& session, const DoctorRequest& request) {
  bool all_hold = true;
  Result<> printed;
  const auto report = [&](const Check& check) {
    all_hold &= check.holds;
    std::string text =
        fmt::format("{:<6}{:<15}{}\n", check.holds ? "ok" : "FAIL", check.subject, tame(check.found));
    if (!check.holds) text += fmt::format("{:<21}To mend it: {}\n", "", tame(check.remedy));
    printed = print_text(text);
  };
  for (const Check& check : check_site(session)) report(check);
  if (request.test && all_hold) run_trial(session, request.partition, report);
  return printed.map([&] { return all_hold ? 0 : 1; });
}

}  // namespace hangsight
