#pragma once

#include <string>
#include <string_view>

#include "core/report.h"

namespace hangsight {

// The report as one HTML file that needs no network.
std::string report_page(const Report& report);

// The files of page/ as page.cmake joins them, with the slots {{title}}, {{text}} and {{data}} in that order.
std::string_view page_template();

}  // namespace hangsight
