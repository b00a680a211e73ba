add_library(generated_year STATIC generated_year.cpp)
target_include_directories(generated_year PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(generated_year PUBLIC store_samples)

hangsight_test(history LABEL integration SOURCES *_test.cpp USES generated_year hangsight_cli NEEDS hangsight)

add_executable(history_benchmark EXCLUDE_FROM_ALL ../benchmarks/history.cpp)
target_link_libraries(history_benchmark PRIVATE generated_year)
target_compile_definitions(history_benchmark PRIVATE STAGE_DIR="${HANGSIGHT_STAGE}")
add_dependencies(history_benchmark hangsight)
