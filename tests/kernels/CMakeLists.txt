kith_add_test(test_kernels test_kernels.c)

# Under a sanitizer or another emulator, these would take minutes.
if(NOT KITH_SANITIZE AND NOT CMAKE_CROSSCOMPILING)
    add_subdirectory(emulated)
endif()
