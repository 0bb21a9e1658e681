# The extension module kithnn._kith: the binding and the core's objects, with nothing to link to.

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)

file(GLOB binding CONFIGURE_DEPENDS extension/*.c)
Python_add_library(kith_python MODULE ${binding} $<TARGET_OBJECTS:kith_core>)
target_include_directories(kith_python PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(kith_python PRIVATE Threads::Threads m)

# The limited API of 3.11, so that one wheel serves every later Python.
target_compile_definitions(kith_python PRIVATE Py_LIMITED_API=0x030B0000)
set_target_properties(kith_python PROPERTIES OUTPUT_NAME _kith SUFFIX .abi3.so)

# The module calls its own copy of the library, even in a process that has loaded libkith.so.
target_link_options(kith_python PRIVATE LINKER:-Bsymbolic)

if(SKBUILD)
    install(TARGETS kith_python DESTINATION kithnn)
else()
    # Beside the package's sources, so that it can be imported from the checkout.
    set_target_properties(kith_python PROPERTIES
        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/kithnn)
endif()
