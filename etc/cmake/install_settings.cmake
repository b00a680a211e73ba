# Run at install time. The place must agree with installed_settings_file() in collector/config.
set(folder "${CMAKE_INSTALL_PREFIX}/etc/hangsight")
string(REGEX REPLACE "^/usr/etc/hangsight$" /etc/hangsight folder "${folder}")
if(EXISTS "$ENV{DESTDIR}${folder}/hangsight.conf")
  message(STATUS "Keeping: $ENV{DESTDIR}${folder}/hangsight.conf")
else()
  file(INSTALL "${CMAKE_CURRENT_LIST_DIR}/../hangsight.conf" DESTINATION "${folder}")
endif()
