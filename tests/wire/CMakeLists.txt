hangsight_test(loop LABEL unit SOURCES loop_test.cpp USES hangsight_loop)

if(HANGSIGHT_SLURM)
  find_program(MUNGED munged PATHS /usr/sbin)
  hangsight_test(network LABEL integration SOURCES network_test.cpp USES hangsight_wire)
  target_compile_definitions(network_test PRIVATE MUNGED="${MUNGED}")
endif()
