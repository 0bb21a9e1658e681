find_path(CMOCKA_INCLUDE_DIR cmocka.h REQUIRED)
find_library(CMOCKA_LIBRARY cmocka REQUIRED)

if(KITH_SANITIZE STREQUAL "thread")
    add_compile_definitions(IS_UNDER_TSAN=true)
endif()

# kith_add_test(test_topk test_topk.c ...) builds a cmocka program and registers it with ctest,
# labelled with its folder's name. It may include headers from src/ and tests/.
function(kith_add_test name)
    add_executable(${name} ${ARGN})
    target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/tests)
    target_include_directories(${name} SYSTEM PRIVATE ${CMOCKA_INCLUDE_DIR})
    target_link_libraries(${name} PRIVATE kith_static ${kith_dependencies} ${CMOCKA_LIBRARY})

    add_test(NAME ${name} COMMAND ${name})
    cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME layer)
    set_tests_properties(${name} PROPERTIES LABELS ${layer})
endfunction()

# One folder of tests for each folder of src/.
foreach(folder base kernels index table schema transform model
               tasks/validate tasks/conformal tasks/explain tasks/audit tasks/shrink io fuzz)
    add_subdirectory(${folder})
endforeach()
