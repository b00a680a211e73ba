find_package(GTest REQUIRED)

# The GoogleTest program NAME_test, from the files that match SOURCES (the .cpp files of this folder by default).
# LABEL is unit, property or integration. NEEDS names the targets that the test runs.
function(hangsight_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "LABEL" "SOURCES;USES;NEEDS")
  if(NOT arg_SOURCES)
    set(arg_SOURCES *.cpp)
  endif()
  file(GLOB sources CONFIGURE_DEPENDS ${arg_SOURCES})
  add_executable(${name}_test ${sources})
  target_include_directories(${name}_test PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_compile_definitions(${name}_test PRIVATE
    STAGE_DIR="${HANGSIGHT_STAGE}" SOURCE_DIR="${CMAKE_CURRENT_SOURCE_DIR}" BINARY_DIR="${CMAKE_CURRENT_BINARY_DIR}")
  target_link_libraries(${name}_test PRIVATE hangsight_base ${arg_USES} GTest::gmock_main)
  if(arg_NEEDS)
    add_dependencies(${name}_test ${arg_NEEDS})
  endif()
  add_test(NAME ${name} COMMAND ${name}_test --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES LABELS ${arg_LABEL} TIMEOUT 900)
endfunction()

file(GLOB folders RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *)
hangsight_add_folders(${folders})
