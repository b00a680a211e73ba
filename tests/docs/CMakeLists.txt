if(HANGSIGHT_SLURM)
  add_test(NAME docs COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/docs_test.sh ${PROJECT_SOURCE_DIR} ${HANGSIGHT_STAGE})
  set_tests_properties(docs PROPERTIES LABELS integration)
endif()
