find_package(SQLiteCpp REQUIRED)
hangsight_library(store USES hangsight_core hangsight_os hangsight_codec SQLiteCpp SQLite::SQLite3)
target_compile_definitions(hangsight_store PRIVATE SQLITECPP_DISABLE_STD_FILESYSTEM)

# Each migration becomes a string literal that schema.cpp includes.
file(GLOB migrations RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS migrations/*.sql)
foreach(migration IN LISTS migrations)
  file(READ ${migration} script)
  file(CONFIGURE OUTPUT generated/store/${migration}.inc CONTENT "R\"sql(@script@)sql\"\n" @ONLY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${migration})
endforeach()
target_include_directories(hangsight_store PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
