// The report that a user reads in a terminal.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "core/report.h"

namespace hangsight {

// How text is laid out. The default suits a file or a pipe.
struct Layout {
  bool colour = false;
  std::optional<std::size_t> width;  // with none, sentences are not wrapped, so that grep finds them whole
};

// The layout that suits standard output.
Layout output_layout();

// The verdict and the evidence for it, on one screen at any size of job.
std::string report_text(const Report& report, const Layout& layout = {});

}  // namespace hangsight
