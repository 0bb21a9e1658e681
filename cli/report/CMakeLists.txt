# The style sheet goes into the command as the bytes of an array.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS style.css)
file(READ style.css style HEX)
string(REGEX REPLACE "(..)" "0x\\1," style "${style}")
file(CONFIGURE OUTPUT style.inc CONTENT "${style}\n")

target_sources(kith_command PRIVATE
    audit_page.c eval_page.c explain_page.c shrink_page.c tune_page.c
    chart.c confusion.c file.c neighbours.c page.c pictures.c png.c)
target_include_directories(kith_command PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(kith_command PRIVATE ZLIB::ZLIB)
