# The MPI programs that the cluster tests submit.
find_program(MPICC_OPENMPI mpicc.openmpi)
if(NOT MPICC_OPENMPI)
  return()
endif()

set(programs halo_deadlock relax)
foreach(name IN LISTS programs)
  add_custom_command(OUTPUT ${name} DEPENDS ${name}.c
    COMMAND ${MPICC_OPENMPI} -g -o ${name} ${CMAKE_CURRENT_SOURCE_DIR}/${name}.c)
endforeach()
add_custom_target(cluster_programs ALL DEPENDS ${programs})
