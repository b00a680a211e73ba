if(NOT HANGSIGHT_SLURM)
  return()
endif()

find_path(SLURM_INCLUDE_DIR slurm/spank.h REQUIRED)

# It lives inside slurmstepd, so it brings no C++ runtime, and is never sanitized.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(spank_hangsight MODULE ${sources})
target_include_directories(spank_hangsight PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_include_directories(spank_hangsight SYSTEM PRIVATE ${SLURM_INCLUDE_DIR})
target_compile_options(spank_hangsight PRIVATE -fno-exceptions -fno-rtti -U_GLIBCXX_ASSERTIONS)
target_link_options(spank_hangsight PRIVATE
  LINKER:--as-needed LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_libraries(spank_hangsight PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(spank_hangsight PROPERTIES PREFIX "" LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
hangsight_ship(spank_hangsight ${HANGSIGHT_PRIVATE_DIR} plugin)
