hangsight_test(page LABEL property SOURCES page_test.cpp USES hangsight_page)

foreach(compiler mpicc.openmpi mpif90.openmpi mpicc.mpich mpif90.mpich)
  find_program(${compiler}_path ${compiler})
  if(NOT ${compiler}_path)
    message(WARNING "The probe's tests are left out, for want of ${compiler}; tests/run.sh installs it.")
    return()
  endif()
endforeach()

# The programs are built by each MPI's own compilers, into programs/NAME.MPI.
set(sources ${CMAKE_CURRENT_SOURCE_DIR}/programs)
set(built ${CMAKE_CURRENT_BINARY_DIR}/programs)
file(MAKE_DIRECTORY ${built})
set(programs "")

function(probe_program name compiler source)
  add_custom_command(OUTPUT ${built}/${name} DEPENDS ${sources}/${source} ${sources}/scenario.h VERBATIM
    WORKING_DIRECTORY ${built} COMMAND ${compiler} -g ${sources}/${source} -o ${name} ${ARGN})
  set(programs ${programs} ${built}/${name} PARENT_SCOPE)
endfunction()

foreach(mpi openmpi mpich)
  set(cc mpicc.${mpi})
  foreach(name finishes hangs fails)
    probe_program(${name}.${mpi} ${cc} ${name}.c -pthread -Wno-stringop-overflow)
  endforeach()
  probe_program(bindings.${mpi} mpif90.${mpi} bindings.f90)
  probe_program(plain.${mpi} ${cc} plain.c)
  probe_program(hardened.${mpi} ${cc} plain.c -fno-plt -Wl,-z,now,-z,relro)
  probe_program(fixed_address.${mpi} ${cc} plain.c -fno-pic -no-pie)
  probe_program(linked_tool.${mpi} ${cc} plain.c ${sources}/tool.c)
  probe_program(tool.${mpi} ${cc} tool.c -shared -fPIC)
  probe_program(module.${mpi} ${cc} plain.c -shared -fPIC)
endforeach()
probe_program(address_sanitized.mpich mpicc.mpich plain.c -fsanitize=address)
probe_program(thread_sanitized ${CMAKE_C_COMPILER} without_mpi.c -fsanitize=thread)
probe_program(without_mpi ${CMAKE_C_COMPILER} without_mpi.c)
probe_program(static ${CMAKE_C_COMPILER} without_mpi.c -static)
probe_program(i386 ${CMAKE_C_COMPILER} i386.c -m32)
probe_program(loader ${CMAKE_C_COMPILER} loader.c -ldl)
add_custom_target(probe_programs DEPENDS ${programs})

hangsight_test(probe LABEL integration SOURCES probe_test.cpp mpi_run.cpp USES hangsight_page
  NEEDS hangsight_probe probe_programs)

# For tests/applications.sh.
add_executable(audit_pages EXCLUDE_FROM_ALL audit_pages.cpp mpi_run.cpp)
target_include_directories(audit_pages PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(audit_pages PRIVATE STAGE_DIR="${HANGSIGHT_STAGE}" BINARY_DIR="${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(audit_pages PRIVATE hangsight_base hangsight_page)
add_dependencies(audit_pages hangsight_probe)
