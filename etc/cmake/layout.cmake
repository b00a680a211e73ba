# Programs find one another relative to themselves, so the installed tree can be moved, and build/stage,
# which has the same shape, works without being installed.
include(GNUInstallDirs)
set(HANGSIGHT_PRIVATE_DIR lib/hangsight)
set(HANGSIGHT_STAGE ${PROJECT_BINARY_DIR}/stage)

# Builds TARGET into FOLDER of the stage, and installs it into FOLDER of the prefix as part of a package.
function(hangsight_ship target folder package)
  set_target_properties(${target} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${HANGSIGHT_STAGE}/${folder} LIBRARY_OUTPUT_DIRECTORY ${HANGSIGHT_STAGE}/${folder})
  install(TARGETS ${target} DESTINATION ${folder} COMPONENT ${package})
endfunction()
