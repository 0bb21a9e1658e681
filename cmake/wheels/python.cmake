# Python's headers for another system, and on Windows its import library. The limited API is the
# same everywhere, so this machine's headers serve, with a pyconfig.h of our own.

set(python_headers ${PROJECT_BINARY_DIR}/python-headers)
file(GLOB headers $ENV{PYTHON_HEADERS}/*.h)
list(FILTER headers EXCLUDE REGEX "pyconfig.h$")
file(COPY ${headers} $ENV{PYTHON_HEADERS}/cpython ${CMAKE_CURRENT_LIST_DIR}/pyconfig.h
     DESTINATION ${python_headers})

if(WIN32)
    # Every word that might be a name of Python's. The linker imports only those that are used.
    foreach(header ${headers})
        file(READ ${header} text)
        string(REGEX MATCHALL "_?Py[A-Za-z0-9_]+" found "${text}")
        list(APPEND names ${found})
    endforeach()
    list(REMOVE_DUPLICATES names)
    list(JOIN names "\n" names)
    file(WRITE ${PROJECT_BINARY_DIR}/python3.def "LIBRARY python3.dll\nEXPORTS\n${names}\n")
    set(python_library ${PROJECT_BINARY_DIR}/python3.lib)
    execute_process(COMMAND $ENV{ZIG} dlltool -m i386:x86-64 -d python3.def -l ${python_library}
                    WORKING_DIRECTORY ${PROJECT_BINARY_DIR} COMMAND_ERROR_IS_FATAL ANY)
endif()

if(APPLE)
    # Zig's linker crashes on a bundle, and Python loads a shared library just as well.
    set(CMAKE_SHARED_MODULE_CREATE_C_FLAGS -shared)
endif()
