# The daemon: src/server, src/calibrate, src/cli, and the files that it serves from its own binary.
pkg_check_modules(MICROHTTPD REQUIRED IMPORTED_TARGET libmicrohttpd)

file(GLOB_RECURSE viewer_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/clients/web/*)
file(GLOB other_files CONFIGURE_DEPENDS
     ${PROJECT_SOURCE_DIR}/config/openapi.json ${PROJECT_SOURCE_DIR}/clients/js/searchlight.js)
add_custom_command(
  OUTPUT ${PROJECT_BINARY_DIR}/assets.c
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} "-DFILES=${viewer_files};${other_files}"
          -DOUTPUT=${PROJECT_BINARY_DIR}/assets.c -P ${CMAKE_CURRENT_LIST_DIR}/embed.cmake
  DEPENDS ${viewer_files} ${other_files} ${CMAKE_CURRENT_LIST_DIR}/embed.cmake
  VERBATIM)

searchlight_wing(calibrate)
searchlight_wing(server)
target_sources(sl_server PRIVATE ${PROJECT_BINARY_DIR}/assets.c)
target_link_libraries(sl_server PRIVATE PkgConfig::MICROHTTPD)

set(main_source ${PROJECT_SOURCE_DIR}/src/cli/main.c)
searchlight_wing(cli)
get_target_property(cli_sources sl_cli SOURCES)
list(REMOVE_ITEM cli_sources ${main_source})
set_target_properties(sl_cli PROPERTIES SOURCES "${cli_sources}")

# All but main(), for the tests and the fuzzers too.
add_library(searchlight_daemon STATIC $<TARGET_OBJECTS:sl_calibrate> $<TARGET_OBJECTS:sl_server> $<TARGET_OBJECTS:sl_cli>)
target_link_libraries(searchlight_daemon PUBLIC searchlight_static PkgConfig::MICROHTTPD)

add_executable(searchlight_program ${main_source})
target_link_libraries(searchlight_program PRIVATE searchlight_daemon)
set_target_properties(searchlight_program PROPERTIES OUTPUT_NAME searchlight)

# A program in its build folder finds the bundled models through this link.
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/models ${PROJECT_BINARY_DIR}/bundled-models SYMBOLIC)
