if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
  set(CMAKE_CXX_FLAGS_RELEASE "-O2 -g1 -DNDEBUG" CACHE STRING "" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

# Designated initializers leave out the fields whose defaults are wanted.
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers $<$<BOOL:${HANGSIGHT_WERROR}>:-Werror>)

# What every part shares, but for the plugin and the probe, which live in other people's processes.
add_library(hangsight_base INTERFACE)
target_include_directories(hangsight_base INTERFACE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/collector)
if(HANGSIGHT_SANITIZE)
  target_compile_options(hangsight_base INTERFACE -fsanitize=${HANGSIGHT_SANITIZE} -fno-sanitize-recover=all)
  target_link_options(hangsight_base INTERFACE -fsanitize=${HANGSIGHT_SANITIZE})
endif()
