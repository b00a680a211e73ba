if(NOT HANGSIGHT_SLURM)
  return()
endif()

add_executable(slurm_driver slurm_driver.cpp)
target_link_libraries(slurm_driver PRIVATE hangsight_slurm hangsight_node hangsight_codec)

file(GLOB files RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *_test.sh)
foreach(file IN LISTS files)
  string(REPLACE _test.sh "" name ${file})
  add_test(NAME cluster_${name}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/harness.sh ${PROJECT_BINARY_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/${file})
  set_tests_properties(cluster_${name} PROPERTIES LABELS cluster TIMEOUT 900 SKIP_RETURN_CODE 77 RUN_SERIAL ON)
endforeach()

add_test(NAME cluster_demo COMMAND ${PROJECT_SOURCE_DIR}/etc/demo.sh ${HANGSIGHT_STAGE})
set_tests_properties(cluster_demo PROPERTIES
  LABELS cluster TIMEOUT 900 RUN_SERIAL ON PASS_REGULAR_EXPRESSION "DEADLOCK, confirmed")
