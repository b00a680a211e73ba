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

foreach(mpi openmpi mpich)
  add_custom_command(OUTPUT trouble.${mpi} DEPENDS trouble.c
    COMMAND mpicc.${mpi} -g -pthread -Wno-stringop-overflow -o trouble.${mpi} ${CMAKE_CURRENT_SOURCE_DIR}/trouble.c)
endforeach()
add_custom_target(trouble_programs ALL DEPENDS trouble.openmpi trouble.mpich)
