# The CPU's peak rates, which bench/run.py compares with.
add_executable(kith_peak EXCLUDE_FROM_ALL peak.c)
target_include_directories(kith_peak PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(kith_peak PRIVATE kith_static)
