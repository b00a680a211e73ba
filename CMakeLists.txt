cmake_minimum_required(VERSION 3.21)
project(hangsight VERSION 0.1.0 DESCRIPTION "Finds, explains and ends hung Slurm jobs" LANGUAGES C CXX)

option(BUILD_TESTING "Build the tests" ON)
option(HANGSIGHT_SLURM "Build the plugin and the daemons, which need Slurm's and MUNGE's headers" ON)
option(HANGSIGHT_WERROR "Treat compiler warnings as errors" OFF)
set(HANGSIGHT_SANITIZE "" CACHE STRING "Sanitizers for all but the plugin and the probe, as for -fsanitize=")

include(etc/cmake/toolchain.cmake)
include(etc/cmake/layout.cmake)
include(etc/cmake/dependencies.cmake)
include(etc/cmake/parts.cmake)

hangsight_add_folders(plugin collector cli etc)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()

hangsight_unite(${PROJECT_SOURCE_DIR})
