# GCC warns that ThreadSanitizer ignores Asio's fences.
if(HANGSIGHT_SANITIZE STREQUAL thread)
  add_compile_options(-Wno-tsan)
endif()

find_path(ASIO_INCLUDE_DIR asio.hpp REQUIRED)
hangsight_library(loop SOURCES loop.cpp lane.cpp join.cpp frame.cpp USES hangsight_core)
target_include_directories(hangsight_loop SYSTEM PRIVATE ${ASIO_INCLUDE_DIR})

if(HANGSIGHT_SLURM)
  find_package(OpenSSL 3 REQUIRED)
  pkg_check_modules(MUNGE REQUIRED IMPORTED_TARGET munge)
  hangsight_library(wire
    SOURCES socket.cpp tls.cpp credential.cpp channel.cpp connection.cpp listener.cpp dialer.cpp
    USES hangsight_loop hangsight_os OpenSSL::SSL PkgConfig::MUNGE)
endif()
