# Libraries that several parts use. A library that one part uses is looked up beside that part.
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(spdlog REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(tl-expected REQUIRED)
find_package(CLI11 REQUIRED)
target_link_libraries(hangsight_base INTERFACE fmt::fmt tl::expected Threads::Threads)
