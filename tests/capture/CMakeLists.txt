# The victims are built the same way in every configuration, and with no sanitizer.
function(capture_victim name source)
  add_executable(${name} victims/${source})
  target_compile_options(${name} PRIVATE -g ${ARGN})
  target_link_libraries(${name} PRIVATE Threads::Threads)
endfunction()

capture_victim(sleeper sleeper.cpp -O0)
capture_victim(runner runner.cpp -O0)
capture_victim(without_perf without_perf.cpp -O0)
capture_victim(shapes shapes.cpp -O0)
capture_victim(shapes_static shapes.cpp -O0)

add_library(waiting SHARED victims/waiting.cpp)
target_compile_options(waiting PRIVATE -g -O0)
target_link_libraries(shapes PRIVATE waiting)
target_sources(shapes_static PRIVATE victims/waiting.cpp)
set_target_properties(shapes_static PROPERTIES UNITY_BUILD OFF)
target_link_options(shapes_static PRIVATE -static -Wl,--no-eh-frame-hdr)
set(victims sleeper runner without_perf shapes shapes_static)

find_program(GFORTRAN gfortran)
if(GFORTRAN)
  add_custom_command(OUTPUT solver DEPENDS victims/solver.f90
    COMMAND ${GFORTRAN} -g -O0 -o solver ${CMAKE_CURRENT_SOURCE_DIR}/victims/solver.f90)
  add_custom_target(solver_victim DEPENDS solver)
  list(APPEND victims solver_victim)
endif()

hangsight_test(capture LABEL integration SOURCES *.cpp ${PROJECT_SOURCE_DIR}/collector/capture/naming/function_name.cpp
  USES hangsight_capture_launch hangsight_capture_kernel NEEDS hangsight-capture ${victims})
