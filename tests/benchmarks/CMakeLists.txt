# None of these is a test: timings on a shared machine cannot decide whether a change lands.
add_executable(scale_benchmark EXCLUDE_FROM_ALL scale.cpp)
target_link_libraries(scale_benchmark PRIVATE hangsight_store)

if(HANGSIGHT_SLURM)
  add_executable(swarm_benchmark EXCLUDE_FROM_ALL swarm.cpp)
  target_link_libraries(swarm_benchmark PRIVATE hangsight_server hangsight_node hangsight_wire hangsight_config)
endif()
