# `cmake --install build`, and a Debian package from `cpack --config build/CPackConfig.cmake`.
set(packaging ${PROJECT_SOURCE_DIR}/packaging)

# Until 1.0 the public structs may change with each minor version, so the soname names it.
add_library(searchlight_shared SHARED ${ENGINE_OBJECTS})
target_link_libraries(searchlight_shared PRIVATE ${ENGINE_LIBRARIES})
target_link_options(searchlight_shared PRIVATE LINKER:--version-script=${packaging}/exports.map)
set_target_properties(searchlight_shared PROPERTIES
                      LINKER_LANGUAGE CXX
                      LINK_DEPENDS ${packaging}/exports.map
                      VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
set_target_properties(searchlight_shared searchlight_static PROPERTIES OUTPUT_NAME searchlight)

install(TARGETS searchlight_program searchlight_shared searchlight_static)
install(DIRECTORY include/searchlight TYPE INCLUDE)

# Relative to the file itself, since the prefix may be chosen as late as at installing.
file(RELATIVE_PATH headers_from_libraries ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
string(JOIN " " engine_link_flags ${ENGINE_LDFLAGS} ${CLD2_LINK_FLAGS})
configure_file(${packaging}/searchlight.pc.in searchlight.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/searchlight.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# The program looks here, from its own folder.
set(bundled share/searchlight/models)
foreach(model lstm-en-fr lstm-en-fr-fixed)
  install(FILES models/${model}/config.json models/${model}/model.safetensors models/${model}/spiece.model
          DESTINATION ${bundled}/${model})
endforeach()
install(DIRECTORY models/profiles DESTINATION ${bundled})
install(FILES models/README.md DESTINATION ${bundled})

install(FILES ${packaging}/searchlight.service DESTINATION lib/systemd/system)
install(FILES config/searchlight.json CHANGELOG.md TYPE DOC)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Searchlight project")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "The daemon, two small models, the C library and a systemd unit.")
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_DEPENDS ca-certificates)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${packaging}/debian/postinst ${packaging}/debian/prerm
                                       ${packaging}/debian/triggers)
include(CPack)
