# What is installed, and the packages that hold it.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# Plain flags, not imported targets: find_package(kith) then has nothing else to find, and users
# of the shared library need none of our dependencies' headers.
list(TRANSFORM kith_io_LIBRARIES PREPEND -l OUTPUT_VARIABLE direct_flags)
list(APPEND direct_flags -lm -pthread)
target_link_libraries(kith_static INTERFACE "$<INSTALL_INTERFACE:${direct_flags}>")
set_target_properties(kith_shared PROPERTIES EXPORT_NAME kith)

install(TARGETS kith_command)
install(TARGETS kith_shared kith_static EXPORT kith INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/kith TYPE INCLUDE FILES_MATCHING PATTERN *.h)
install(FILES CHANGELOG.md LICENSE README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC FILES_MATCHING PATTERN *.md)
install(DIRECTORY examples DESTINATION ${CMAKE_INSTALL_DOCDIR} PATTERN __pycache__ EXCLUDE)

# The command writes these from its own tables, so a cross build has them only with an emulator.
if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
    set(generated ${PROJECT_BINARY_DIR}/kith.1 ${PROJECT_BINARY_DIR}/kith.bash
                  ${PROJECT_BINARY_DIR}/kith.zsh)
    add_custom_command(OUTPUT ${generated} DEPENDS kith_command VERBATIM
        COMMAND kith_command --generate man > kith.1
        COMMAND kith_command --generate bash > kith.bash
        COMMAND kith_command --generate zsh > kith.zsh)
    add_custom_target(kith_manual ALL DEPENDS ${generated})
    install(FILES ${PROJECT_BINARY_DIR}/kith.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
    install(FILES ${PROJECT_BINARY_DIR}/kith.bash RENAME kith
            DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
    # Debian's zsh looks in site-functions under /usr/local, but in vendor-completions under /usr.
    foreach(folder site-functions vendor-completions)
        install(FILES ${PROJECT_BINARY_DIR}/kith.zsh RENAME _kith
                DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/${folder})
    endforeach()
endif()

set(cmake_dir ${CMAKE_INSTALL_LIBDIR}/cmake/kith)
install(EXPORT kith NAMESPACE kith:: FILE kithConfig.cmake DESTINATION ${cmake_dir})
write_basic_package_version_file(kithConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/kithConfigVersion.cmake DESTINATION ${cmake_dir})

file(RELATIVE_PATH includedir_from_libdir
     ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
# A wholly static program needs what those libraries need, too.
list(TRANSFORM kith_io_STATIC_LIBRARIES PREPEND -l OUTPUT_VARIABLE static_flags)
list(APPEND static_flags -lm -pthread)
list(JOIN static_flags " " static_flags)
configure_file(cmake/kith.pc.in kith.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/kith.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

set(CPACK_GENERATOR TGZ)
find_program(DPKG_SHLIBDEPS dpkg-shlibdeps)
if(DPKG_SHLIBDEPS)
    list(APPEND CPACK_GENERATOR DEB)
endif()
set(address "$ENV{DEBEMAIL}")
if(NOT address)
    set(address none@kith.invalid)
endif()
set(CPACK_PACKAGE_CONTACT "The Kith authors <${address}>")
set(CPACK_PACKAGE_DESCRIPTION "The kith command, and libkith with its headers.")
set(CPACK_SYSTEM_NAME ${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_LIST_DIR}/debian/triggers)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/debian/finish.cmake)
# Only static linking needs these.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libarchive-dev, libexpat1-dev, libutf8proc-dev, zlib1g-dev")
include(CPack)
