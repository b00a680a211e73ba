hangsight_library(os USES hangsight_core)
target_link_libraries(hangsight_os PRIVATE spdlog::spdlog)
target_compile_definitions(hangsight_os PRIVATE
  HANGSIGHT_PRIVATE_DIR="${HANGSIGHT_PRIVATE_DIR}" HANGSIGHT_VERSION="${PROJECT_VERSION}")
