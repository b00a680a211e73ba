#include "core/host_list.h"

#include <fmt/format.h>

#include <map>
#include <set>
#include <tuple>

#include "core/text.h"

namespace hangsight {
namespace {

using Names = std::vector<std::string>;
constexpr std::string_view digits = "0123456789";
constexpr std::size_t longest_name = 255;

// The numbers of "01-03,7", as they are written.
Result<Names> expand_numbers(std::string_view ranges) {
  Names numbers;
  for (const std::string_view range : split(ranges, ',')) {
    const std::size_t dash = range.find('-');
    const std::string_view from = range.substr(0, dash);
    const auto first = number_in<std::uint32_t>(from);
    const auto last =
        dash == std::string_view::npos ? first : number_in<std::uint32_t>(range.substr(dash + 1));
    if (!first || !last || *last < *first || from.size() > longest_name) {
      return failure(fmt::format("'{}' is not a range such as 1-4", range));
    }
    if (numbers.size() + (*last - *first) >= most_hosts) return failure("it names too many nodes");
    for (std::uint64_t n = *first; n <= *last; ++n) numbers.push_back(fmt::format("{:0{}}", n, from.size()));
  }
  if (numbers.empty()) return failure("its brackets are empty");
  return numbers;
}

// Expands the entry at the front of `list`, and removes it from there.
Result<Names> take_entry(std::string_view& list) {
  Names names{""};
  while (!list.empty() && list.front() != ',') {
    if (list.front() == ']') return failure("a ']' has no '['");
    const bool bracket = list.front() == '[';
    const std::size_t end = bracket ? list.find(']') : std::min(list.find_first_of("[],"), list.size());
    if (end == std::string_view::npos) return failure("a '[' has no ']'");
    auto endings =
        bracket ? expand_numbers(list.substr(1, end - 1)) : Names{std::string(list.substr(0, end))};
    if (!endings) return endings;
    if (names.size() * endings->size() > most_hosts) return failure("it names too many nodes");
    if (names.back().size() + endings->back().size() > longest_name) return failure("a name is too long");
    Names longer;
    for (const std::string& name : names) {
      for (const std::string& ending : *endings) longer.push_back(name + ending);
    }
    names = std::move(longer);
    list.remove_prefix(bracket ? end + 1 : end);
  }
  return names;
}

struct Number {
  std::uint32_t value = 0;
  std::string_view text;
  auto operator<=>(const Number&) const = default;
};

std::string fold_numbers(const std::set<Number>& numbers) {
  Names ranges;
  for (auto next = numbers.begin(); next != numbers.end();) {
    const Number first = *next;
    Number last = *next++;
    while (next != numbers.end() && next->text == fmt::format("{:0{}}", last.value + 1, first.text.size())) {
      last = *next++;
    }
    ranges.push_back(first == last ? std::string(first.text) : fmt::format("{}-{}", first.text, last.text));
  }
  return numbers.size() == 1 ? ranges.front() : fmt::format("[{}]", fmt::join(ranges, ","));
}

}  // namespace

Result<Names> expand_hosts(std::string_view list) {
  Names hosts;
  for (std::string_view rest = list; !rest.empty();) {
    if (rest.front() == ',') {
      rest.remove_prefix(1);
      continue;
    }
    auto names = take_entry(rest);
    if (names && hosts.size() + names->size() > most_hosts) names = failure("it names too many nodes");
    if (!names) return failure(fmt::format("'{:.80}' is not a list of nodes: {}", list, names.error()));
    hosts.insert(hosts.end(), names->begin(), names->end());
  }
  return hosts;
}

std::string fold_hosts(const Names& hosts) {
  // The prefix, whether a number follows it, and the suffix.
  std::map<std::tuple<std::string_view, bool, std::string_view>, std::set<Number>> families;
  for (const std::string_view host : hosts) {
    const std::size_t end = host.find_last_of(digits) + 1;
    const std::size_t begin = host.substr(0, end).find_last_not_of(digits) + 1;
    const std::string_view text = host.substr(begin, end - begin);
    if (const auto value = number_in<std::uint32_t>(text)) {
      families[{host.substr(0, begin), true, host.substr(end)}].insert({*value, text});
    } else {
      families[{host, false, ""}];
    }
  }
  Names entries;
  for (const auto& [family, numbers] : families) {
    const auto& [prefix, numbered, suffix] = family;
    entries.push_back(fmt::format("{}{}{}", prefix, numbered ? fold_numbers(numbers) : "", suffix));
  }
  return fmt::format("{}", fmt::join(entries, ","));
}

}  // namespace hangsight
