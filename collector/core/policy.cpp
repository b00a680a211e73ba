#include "core/policy.h"

#include <algorithm>

namespace hangsight {
namespace {

bool lets_in(const std::vector<std::string>& names, const std::string& name) {
  return names.empty() || std::ranges::count(names, name) > 0;
}

bool matches(const SiteRule& rule, const Job& job) {
  return lets_in(rule.partitions, job.partition) && lets_in(rule.qos, job.qos) &&
         lets_in(rule.accounts, job.account) && lets_in(rule.users, job.user);
}

Policy site_defaults(const Settings& settings) {
  return {settings.mode, settings.timeout, settings.silence_limit, "the site's defaults"};
}

Policy overridden(Policy policy, const Choices& choices, std::string origin) {
  if (choices == Choices{}) return policy;
  return {choices.mode.value_or(policy.mode), choices.timeout.value_or(policy.timeout),
          choices.silence.value_or(policy.silence_limit), std::move(origin)};
}

Policy with_rule(Policy policy, const SiteRule& rule) {
  return overridden(std::move(policy), rule.sets, "the rule on line " + std::to_string(rule.line));
}

bool users_may_choose(const Settings& settings, Mode mode) {
  return std::ranges::count(settings.user_modes, mode) > 0;
}

bool loosens(Duration chosen, Duration site_limit) {
  return site_limit > 0s && (chosen == 0s || chosen > site_limit);
}

Choices within_bounds(const Settings& settings, const Policy& site, Choices choices) {
  if (choices.mode && !users_may_choose(settings, *choices.mode)) choices.mode.reset();
  if (choices.timeout) {
    choices.timeout = std::min(*choices.timeout, settings.max_timeout.value_or(Duration::max()));
    choices.timeout = std::max(*choices.timeout, settings.min_timeout);
  }
  if (choices.silence && *choices.silence > 0s) {
    choices.silence = std::max(*choices.silence, settings.min_timeout);
  }
  // Lifting the site's silence limit is a way of opting out.
  if (choices.silence && loosens(*choices.silence, site.silence_limit) &&
      !users_may_choose(settings, Mode::off)) {
    choices.silence.reset();
  }
  return choices;
}

Duration patience_under(const Settings& settings, const Policy& site, const Choices& choices) {
  const Policy policy = overridden(site, within_bounds(settings, site, choices), "");
  return policy.silence_limit > 0s ? std::min(policy.timeout, policy.silence_limit) : policy.timeout;
}

}  // namespace

Policy policy_for(const Settings& settings, const Job& job, const Choices& choices) {
  Policy policy = site_defaults(settings);
  for (const SiteRule& rule : settings.rules) {
    if (matches(rule, job)) policy = with_rule(std::move(policy), rule);
  }
  const Choices granted = within_bounds(settings, policy, choices);
  policy = overridden(std::move(policy), granted, "the job's options");

  const bool asked_for_action = granted.mode || granted.silence.value_or(0s) > 0s;
  if (!job.batch && !asked_for_action && policy.mode > Mode::report) {
    policy.mode = Mode::report;
    policy.origin = "the default for interactive jobs";
  }
  return policy;
}

// Each of a job's two times comes from the defaults or from one rule, so rules need not be combined.
Duration shortest_patience(const Settings& settings, const Choices& choices) {
  const Policy defaults = site_defaults(settings);
  Duration shortest = patience_under(settings, defaults, choices);
  for (const SiteRule& rule : settings.rules) {
    shortest = std::min(shortest, patience_under(settings, with_rule(defaults, rule), choices));
  }
  return shortest;
}

}  // namespace hangsight
