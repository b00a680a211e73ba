hangsight_library(capture_launch SOURCES launch.cpp USES hangsight_codec hangsight_os)

# What runs with the caller's privileges, and what runs as the job's user.
hangsight_library(capture_kernel SOURCES kernel/*.cpp USES hangsight_os)
hangsight_library(capture_naming SOURCES naming/*.cpp USES hangsight_capture_kernel hangsight_codec)

# libunwind exports the C++ runtime's own unwinding functions, so no other program may link it.
pkg_check_modules(UNWINDING REQUIRED IMPORTED_TARGET libunwind-generic libdw libelf)
target_include_directories(hangsight_capture_naming SYSTEM PRIVATE ${UNWINDING_INCLUDE_DIRS})

add_executable(hangsight-capture main.cpp)
target_link_libraries(hangsight-capture PRIVATE hangsight_capture_naming PkgConfig::UNWINDING)
hangsight_ship(hangsight-capture ${HANGSIGHT_PRIVATE_DIR} cli)
