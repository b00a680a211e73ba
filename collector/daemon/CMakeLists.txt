if(HANGSIGHT_SLURM)
  add_executable(hangsightd main.cpp roles.cpp)
  target_link_libraries(hangsightd PRIVATE
    hangsight_agent hangsight_server hangsight_config hangsight_slurm hangsight_wire CLI11::CLI11)
  hangsight_ship(hangsightd sbin daemon)
endif()
