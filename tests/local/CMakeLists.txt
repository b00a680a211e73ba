add_test(NAME local COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run_test.sh ${PROJECT_BINARY_DIR})
set_tests_properties(local PROPERTIES LABELS integration TIMEOUT 1800 RUN_SERIAL ON)
