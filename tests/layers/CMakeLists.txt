add_test(NAME layers COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/layers_test.sh ${PROJECT_SOURCE_DIR})
set_tests_properties(layers PROPERTIES LABELS unit)
