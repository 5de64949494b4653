include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/tickfit)
install(TARGETS tickfit_library EXPORT tickfit INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
if(TARGET tickfit_runner)
  install(TARGETS tickfit_runner EXPORT tickfit)
endif()
install(DIRECTORY lib/include/tickfit TYPE INCLUDE)
install(EXPORT tickfit NAMESPACE tickfit:: FILE tickfit-config.cmake DESTINATION ${package_folder})
write_basic_package_version_file(tickfit-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/tickfit-config-version.cmake DESTINATION ${package_folder})

if(NOT TICKFIT_DAEMON)
  return()
endif()
install(TARGETS tickfit)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC PATTERN __pycache__ EXCLUDE)
# The executable holds a copy of Chart.js.
install(FILES /usr/share/doc/libjs-chart.js/copyright TYPE DOC RENAME chart.js-copyright OPTIONAL)

# The unit names /usr/bin and /etc, so only the Debian package installs these. It has no script, and starts nothing.
install(FILES examples/tickfit.service DESTINATION /lib/systemd/system COMPONENT service EXCLUDE_FROM_ALL)
install(FILES examples/tickfit.toml DESTINATION /etc/tickfit COMPONENT service EXCLUDE_FROM_ALL)

set(CPACK_GENERATOR DEB)
set(CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} tickfit ALL / ${PROJECT_BINARY_DIR} tickfit service /)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_PACKAGE_CONTACT "tickfit maintainers")
set(CPACK_PACKAGE_DESCRIPTION "The tickfit daemon and backtester, a systemd unit that is not enabled,\nand the C++ library.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_LIST_DIR}/conffiles)
set(CPACK_DEBIAN_PACKAGE_DEPENDS tzdata)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS ca-certificates)  # for --notify over HTTPS
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_VERBATIM_VARIABLES ON)
if(NOT TICKFIT_NATIVE)  # such a package would crash on an older machine
  include(CPack)
endif()
