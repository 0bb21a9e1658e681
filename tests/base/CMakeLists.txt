foreach(name bytes diagnostics matrix select text)
    kith_add_test(test_base_${name} test_${name}.c)
endforeach()
