# These files hold the prefix, which `cmake --install --prefix` and CPack choose after the build.
function(hangsight_install_template template destination package)
  install(CODE "
    set(HANGSIGHT_PRIVATE_DIR ${HANGSIGHT_PRIVATE_DIR})
    set(installed \"\${CMAKE_INSTALL_PREFIX}/${destination}\")
    message(STATUS \"Installing: \$ENV{DESTDIR}\${installed}\")
    configure_file(\"${CMAKE_CURRENT_SOURCE_DIR}/${template}\" \"\$ENV{DESTDIR}\${installed}\" @ONLY NO_SOURCE_PERMISSIONS)
    list(APPEND CMAKE_INSTALL_MANIFEST_FILES \"\${installed}\")"
    COMPONENT ${package})
endfunction()

function(hangsight_man_page name section package)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/man/${name}.${section}.scd)
  set(page ${CMAKE_CURRENT_BINARY_DIR}/${name}.${section})
  add_custom_command(OUTPUT ${page} COMMAND ${SCDOC} < ${source} > ${page} DEPENDS ${source})
  add_custom_target(man_${name} ALL DEPENDS ${page})
  install(FILES ${page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man${section} COMPONENT ${package})
endfunction()

install(SCRIPT cmake/install_settings.cmake COMPONENT cli)
install(FILES completions/hangsight.bash RENAME hangsight
  DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions COMPONENT cli)
install(FILES completions/hangsight.zsh RENAME _hangsight
  DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions COMPONENT cli)

if(HANGSIGHT_SLURM)
  hangsight_install_template(systemd/hangsight-server.service.in lib/systemd/system/hangsight-server.service daemon)
  hangsight_install_template(systemd/hangsight-agent.service.in lib/systemd/system/hangsight-agent.service daemon)
  hangsight_install_template(plugstack.conf.in share/hangsight/plugstack.conf plugin)
endif()

find_program(SCDOC scdoc)
if(SCDOC)
  hangsight_man_page(hangsight 1 cli)
  hangsight_man_page(hangsight.conf 5 cli)
  if(HANGSIGHT_SLURM)
    hangsight_man_page(hangsightd 8 daemon)
  endif()
else()
  message(STATUS "scdoc is missing, so there will be no man pages")
endif()

set(HANGSIGHT_PACKAGER "" CACHE STRING "\"NAME <EMAIL>\" of who builds the packages; etc/package.sh sets it")
if(HANGSIGHT_PACKAGER)
  include(packaging/packages.cmake)
endif()
