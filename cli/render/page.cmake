# Joins the page's markup, style and scripts into one string in the program.
function(hangsight_embed_page target)
  set(folder ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/page)
  set(script "")
  foreach(name elements graph map tree main)
    file(READ ${folder}/${name}.js part)
    string(APPEND script "${part}")
  endforeach()
  file(READ ${folder}/page.css style)
  file(READ ${folder}/page.html page)
  string(CONFIGURE "${page}" page @ONLY)
  file(GLOB parts ${folder}/*)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${parts})
  set(source ${CMAKE_CURRENT_BINARY_DIR}/page_template.cpp)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[
#include "render/page.h"
constexpr std::string_view embedded_page = R"page(@page@)page";
std::string_view hangsight::page_template() { return embedded_page; }
]])
  target_sources(${target} PRIVATE ${source})
endfunction()

hangsight_embed_page(hangsight_cli)
