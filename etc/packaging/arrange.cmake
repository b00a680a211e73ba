# CPack runs this on the staged files, before it packs them.

function(compress file)
  execute_process(COMMAND gzip -9nf ${file} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

# Running jobs have the probe's path in LD_PRELOAD, and each program that they start would print a loader error
# without it. So no package owns that path: cli/postinst puts a copy there, and removal leaves it.
function(disown_probes root)
  file(GLOB_RECURSE probes ${root}/usr/lib/hangsight/libhangsight_probe.so)
  foreach(probe IN LISTS probes)
    file(RENAME ${probe} ${probe}.packaged)
  endforeach()
endfunction()

function(follow_debian_policy root component)
  string(TOUPPER ${component} upper)
  set(name ${CPACK_DEBIAN_${upper}_PACKAGE_NAME})
  set(docs ${root}/usr/share/doc/${name})
  string(TIMESTAMP date "%a, %d %b %Y %H:%M:%S +0000" UTC)
  file(WRITE ${docs}/changelog "hangsight (${CPACK_PACKAGE_VERSION}) unstable; urgency=medium\n\n"
    "  * Version ${CPACK_PACKAGE_VERSION}.\n\n -- ${CPACK_PACKAGE_CONTACT}  ${date}\n")
  compress(${docs}/changelog)
  file(WRITE ${docs}/copyright "Copyright 2026 the Hangsight project. It has no licence yet.\n")
  if(EXISTS ${CMAKE_CURRENT_LIST_DIR}/${component}/lintian-overrides)
    configure_file(${CMAKE_CURRENT_LIST_DIR}/${component}/lintian-overrides
      ${root}/usr/share/lintian/overrides/${name} COPYONLY)
  endif()

  # CPack strips only what CMake has linked.
  file(GLOB stubs ${root}/usr/lib/hangsight/lib32/*)
  if(stubs)
    execute_process(COMMAND strip ${stubs} COMMAND_ERROR_IS_FATAL ANY)
  endif()

  file(GLOB pages ${root}/usr/share/man/man?/*.[1-8])
  foreach(page IN LISTS pages)
    compress(${page})
  endforeach()
  if(EXISTS ${root}/usr/share/zsh/site-functions)
    file(RENAME ${root}/usr/share/zsh/site-functions ${root}/usr/share/zsh/vendor-completions)
  endif()
endfunction()

foreach(component IN LISTS CPACK_COMPONENTS_ALL)
  disown_probes(${CPACK_TEMPORARY_DIRECTORY}/${component})
  if(CPACK_GENERATOR STREQUAL DEB)
    follow_debian_policy(${CPACK_TEMPORARY_DIRECTORY}/${component} ${component})
  endif()
endforeach()
