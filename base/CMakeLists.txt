tv_layer(base)
target_compile_definitions(tv_base PRIVATE TV_VERSION="${PROJECT_VERSION}")
