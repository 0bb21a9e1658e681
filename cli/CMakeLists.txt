pkg_check_modules(kith_jansson REQUIRED IMPORTED_TARGET jansson)

add_executable(kith_command
    main.c add.c eval.c fit.c info.c predict.c remove.c search.c tune.c
    arguments.c list.c options.c values.c
    description.c input.c lsh.c model_file.c model_options.c session.c summary.c
    json.c layout.c number.c output.c progress.c records.c tell.c text.c
    scores.c scores_grid.c scores_json.c scores_text.c)
target_link_libraries(kith_command PRIVATE kith_static PkgConfig::kith_jansson PkgConfig::kith_utf8proc m)
set_target_properties(kith_command PROPERTIES
    OUTPUT_NAME kith RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_include_directories(kith_command PRIVATE .)
add_subdirectory(help)
add_subdirectory(insight)
add_subdirectory(report)
add_subdirectory(shrink)
