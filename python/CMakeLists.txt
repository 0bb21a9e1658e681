# The extension module kithnn._kith: the binding and the core's objects, with nothing to link to.

# A cross-build has no Python of the target's, and gives these two itself.
if(NOT python_headers)
    find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
    set(python_headers ${Python_INCLUDE_DIRS})
    if(WIN32)
        find_file(python_library python3.lib HINTS ${python_headers}/../libs REQUIRED)
    endif()
endif()

file(GLOB_RECURSE binding CONFIGURE_DEPENDS extension/*.c)
add_library(kith_python MODULE ${binding} $<TARGET_OBJECTS:kith_core>)
target_include_directories(kith_python PRIVATE extension ${PROJECT_SOURCE_DIR}/include
                                               ${PROJECT_SOURCE_DIR}/src)
target_include_directories(kith_python SYSTEM PRIVATE ${python_headers})
target_link_libraries(kith_python PRIVATE ${kith_system_libraries} ${python_library})

# The limited API of 3.11, so that one wheel serves every later Python.
target_compile_definitions(kith_python PRIVATE Py_LIMITED_API=0x030B0000)
set_target_properties(kith_python PROPERTIES PREFIX "" OUTPUT_NAME _kith SUFFIX .abi3.so)

if(WIN32)
    set_target_properties(kith_python PROPERTIES SUFFIX .pyd)
    # Before 3.12, Python's headers take any compiler but MSVC for a 32-bit one.
    target_compile_definitions(kith_python PRIVATE MS_WIN64=)
elseif(APPLE)
    target_link_options(kith_python PRIVATE "SHELL:-undefined dynamic_lookup")
else()
    # The module calls its own copy of the library, even in a process that has loaded libkith.so.
    target_link_options(kith_python PRIVATE LINKER:-Bsymbolic)
endif()

if(SKBUILD)
    install(TARGETS kith_python DESTINATION kithnn)
else()
    # The build folder gets a whole package: the module, and a link to each of the other files.
    set(package ${CMAKE_CURRENT_BINARY_DIR}/kithnn)
    set_target_properties(kith_python PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
    file(GLOB_RECURSE old_links ${package}/*.py ${package}/*.pyi)
    foreach(link ${old_links})
        file(REMOVE ${link})
    endforeach()
    file(GLOB_RECURSE files RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/kithnn CONFIGURE_DEPENDS
         kithnn/*.py kithnn/*.pyi kithnn/py.typed)
    foreach(file ${files})
        cmake_path(GET file PARENT_PATH folder)
        file(MAKE_DIRECTORY ${package}/${folder})
        file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/kithnn/${file} ${package}/${file} SYMBOLIC)
    endforeach()
endif()
