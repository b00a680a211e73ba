// The sections that the flags of `show` add.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/diagnosis/describe.h"
#include "render/sheet.h"

namespace hangsight {

class Evidence {
 public:
  Evidence(const Snapshot& snapshot, std::optional<RankSet> only)
      : snapshot_(snapshot), only_(std::move(only)), labels_(snapshot) {}

  void write_ranks(Sheet& sheet) const;
  void write_communicators(Sheet& sheet) const;
  void write_messages(Sheet& sheet) const;
  void write_calls(Sheet& sheet) const;
  void write_nodes(Sheet& sheet) const;
  void write_output(Sheet& sheet) const;

 private:
  using Lines = std::vector<std::string>;

  bool chosen(const Process& process) const { return !only_ || only_->contains(process.rank); }
  // Ranks that have the same lines share them.
  void write_by_rank(Sheet& sheet, std::string_view title,
                     const std::function<Lines(const MpiState&)>& lines_of) const;

  const Snapshot& snapshot_;
  std::optional<RankSet> only_;
  ObjectLabels labels_;
};

}  // namespace hangsight
