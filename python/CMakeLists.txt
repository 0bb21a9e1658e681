# The extension module kithnn._kith: the binding and the core's objects, with nothing to link to.

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)

file(GLOB_RECURSE binding CONFIGURE_DEPENDS extension/*.c)
Python_add_library(kith_python MODULE ${binding} $<TARGET_OBJECTS:kith_core>)
target_include_directories(kith_python PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(kith_python PRIVATE Threads::Threads m)

# The limited API of 3.11, so that one wheel serves every later Python.
target_compile_definitions(kith_python PRIVATE Py_LIMITED_API=0x030B0000)
set_target_properties(kith_python PROPERTIES OUTPUT_NAME _kith SUFFIX .abi3.so)

# The module calls its own copy of the library, even in a process that has loaded libkith.so.
target_link_options(kith_python PRIVATE LINKER:-Bsymbolic)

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
