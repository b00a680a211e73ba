add_test(NAME install COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/install_test.sh ${PROJECT_SOURCE_DIR} ${CMAKE_COMMAND})
set_tests_properties(install PROPERTIES LABELS integration)
