pkg_check_modules(CHECK REQUIRED IMPORTED_TARGET check)

# Each test_NAME.c defines sl_test_suite() and becomes the program and the test test_NAME.
file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support})
target_include_directories(test_support PUBLIC .)
target_compile_definitions(test_support PUBLIC SL_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
target_link_libraries(test_support PUBLIC searchlight_static PkgConfig::CHECK)

file(GLOB suites CONFIGURE_DEPENDS unit/test_*.c)
foreach(source ${suites})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test_support $<TARGET_NAME_IF_EXISTS:searchlight_daemon>)
  add_test(NAME ${name} COMMAND ${name})
endforeach()

file(GLOB parts CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(part ${parts})
  get_filename_component(folder ${part} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
