file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(hangsight_probe MODULE ${sources})
target_include_directories(hangsight_probe PRIVATE ${PROJECT_SOURCE_DIR}/include)
# It is loaded into every process of every job: optimised in any build, and linked as C, to libc alone.
# The unwinder for creation sites is a private copy, which cannot displace the program's own libgcc_s.
target_compile_options(hangsight_probe PRIVATE -O2 -fno-exceptions -fno-rtti
  -fvisibility=hidden -ftls-model=initial-exec -fasynchronous-unwind-tables -fno-sanitize=all -U_GLIBCXX_ASSERTIONS)
target_link_options(hangsight_probe PRIVATE -static-libgcc -fno-sanitize=all
  LINKER:--as-needed,-z,defs,-z,nodelete,-z,noseparate-code,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_libraries(hangsight_probe PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(hangsight_probe PROPERTIES LINKER_LANGUAGE C LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set(CMAKE_CXX_IMPLICIT_LINK_LIBRARIES "")
hangsight_ship(hangsight_probe ${HANGSIGHT_PRIVATE_DIR}/lib64 cli)

# ld.so complains of a preload that it cannot load, so 32-bit programs get an empty one.
set(library libhangsight_probe.so)
set(staged ${HANGSIGHT_STAGE}/${HANGSIGHT_PRIVATE_DIR})
file(MAKE_DIRECTORY ${staged}/lib32)
add_custom_command(TARGET hangsight_probe POST_BUILD VERBATIM
  COMMAND ${CMAKE_C_COMPILER} -m32 -nostdlib -shared -Wl,-z,noexecstack -x c /dev/null -o ${staged}/lib32/${library})
install(FILES ${staged}/lib32/${library} DESTINATION ${HANGSIGHT_PRIVATE_DIR}/lib32 COMPONENT cli)

function(link_probe folder target)
  file(MAKE_DIRECTORY ${staged}/${folder})
  file(CREATE_LINK ${target}/${library} ${staged}/${folder}/${library} SYMBOLIC)
  install(FILES ${staged}/${folder}/${library} DESTINATION ${HANGSIGHT_PRIVATE_DIR}/${folder} COMPONENT cli)
endfunction()

# The other folders that $LIB can stand for. Plain "lib" is 32-bit, but for systems such as Arch Linux,
# where /usr/lib64 is another name for /usr/lib.
link_probe(lib/x86_64-linux-gnu ../../lib64)
link_probe(lib/i386-linux-gnu ../../lib32)
if(IS_SYMLINK /usr/lib64)
  link_probe(lib ../lib64)
else()
  link_probe(lib ../lib32)
endif()
