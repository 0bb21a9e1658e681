file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(kith_command ${sources})
target_include_directories(kith_command PRIVATE . ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(kith_command PRIVATE kith_static PkgConfig::kith_io m)
set_target_properties(kith_command PROPERTIES
    OUTPUT_NAME kith RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# For tests, which run the command as one program.
if(CMAKE_CROSSCOMPILING_EMULATOR)
    list(JOIN CMAKE_CROSSCOMPILING_EMULATOR "' '" emulator)
    file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/emulated-kith
         CONTENT "#!/bin/sh\nexec '${emulator}' '$<TARGET_FILE:kith_command>' \"$@\"\n"
         FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
endif()
