# One package for each install component. Only the plugin's is tied to a release of Slurm.
set(here ${CMAKE_CURRENT_LIST_DIR})

find_file(SLURM_VERSION_HEADER slurm/slurm_version.h REQUIRED)
file(STRINGS ${SLURM_VERSION_HEADER} number REGEX "^#define SLURM_VERSION_NUMBER")
string(REGEX MATCH "0x[0-9a-fA-F]+" number "${number}")
math(EXPR hundredths "(${number} >> 16) * 100 + (${number} >> 8 & 255)")
math(EXPR next_hundredths "${hundredths} + 1")
string(REGEX REPLACE "(..)$" ".\\1" slurm ${hundredths})
string(REGEX REPLACE "(..)$" ".\\1" next_slurm ${next_hundredths})

set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_COMPONENTS_ALL cli daemon plugin)
set(CPACK_PACKAGE_CONTACT "${HANGSIGHT_PACKAGER}")
set(CPACK_PACKAGE_VENDOR "${HANGSIGHT_PACKAGER}")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "finds, explains and ends hung Slurm jobs")
set(CPACK_STRIP_FILES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${here}/arrange.cmake)

set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_PACKAGE_SOURCE hangsight)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

set(CPACK_RPM_COMPONENT_INSTALL ON)
set(CPACK_RPM_FILE_NAME RPM-DEFAULT)
set(CPACK_RPM_PACKAGE_RELOCATABLE OFF)
set(CPACK_PACKAGE_RELOCATABLE OFF)
set(CPACK_RPM_EXCLUDE_FROM_AUTO_FILELIST_ADDITION /usr/sbin /usr/lib/systemd /usr/lib/systemd/system
  /usr/share/man /usr/share/man/man1 /usr/share/man/man5 /usr/share/man/man8)

macro(hangsight_package component name description)
  set(CPACK_DEBIAN_${component}_PACKAGE_NAME ${name})
  set(CPACK_RPM_${component}_PACKAGE_NAME ${name})
  set(CPACK_COMPONENT_${component}_DESCRIPTION "${description}")
endmacro()

hangsight_package(CLI hangsight
  "The hangsight command, the MPI probe and the program that captures stacks.\nWith these alone, 'hangsight run' watches one command.")
set(CPACK_DEBIAN_CLI_PACKAGE_CONTROL_EXTRA ${here}/cli/conffiles ${here}/cli/postinst ${here}/cli/postrm)
set(CPACK_RPM_CLI_POST_INSTALL_SCRIPT_FILE ${here}/cli/postinst)
set(CPACK_RPM_CLI_USER_FILELIST "%config(noreplace) /etc/hangsight/hangsight.conf")

hangsight_package(DAEMON hangsight-daemon
  "The server, and the agent for compute nodes.\nNeither starts until you enable it.")
set(CPACK_DEBIAN_DAEMON_PACKAGE_DEPENDS "hangsight (= ${PROJECT_VERSION}), munge, procps")
set(CPACK_DEBIAN_DAEMON_PACKAGE_CONTROL_EXTRA ${here}/daemon/postinst ${here}/daemon/prerm)
set(CPACK_RPM_DAEMON_PACKAGE_REQUIRES "hangsight = ${PROJECT_VERSION}, munge")
set(CPACK_RPM_DAEMON_POST_INSTALL_SCRIPT_FILE ${here}/daemon/postinst)
set(CPACK_RPM_DAEMON_PRE_UNINSTALL_SCRIPT_FILE ${here}/daemon/prerm)

hangsight_package(PLUGIN hangsight-plugin-slurm${slurm}
  "The SPANK plugin for Slurm ${slurm}, for compute and login nodes.\nSlurm does not load it until you link its plugstack file.")
# Debian's packages of Slurm, or SchedMD's.
set(CPACK_DEBIAN_PLUGIN_PACKAGE_DEPENDS "hangsight (= ${PROJECT_VERSION})")
foreach(bound ">= ${slurm}" "<< ${next_slurm}")
  string(APPEND CPACK_DEBIAN_PLUGIN_PACKAGE_DEPENDS ", slurm-wlm-basic-plugins (${bound}) | slurm-smd (${bound})")
endforeach()
set(CPACK_RPM_PLUGIN_PACKAGE_REQUIRES "hangsight = ${PROJECT_VERSION}, slurm >= ${slurm}, slurm < ${next_slurm}")
foreach(relation DEBIAN_PLUGIN_PACKAGE_PROVIDES DEBIAN_PLUGIN_PACKAGE_CONFLICTS DEBIAN_PLUGIN_PACKAGE_REPLACES
                 RPM_PLUGIN_PACKAGE_PROVIDES)
  set(CPACK_${relation} hangsight-plugin)
endforeach()

include(CPack)
