tv_layer(algebra PkgConfig::GMP)
target_compile_definitions(tv_algebra PRIVATE TV_VERSION="${PROJECT_VERSION}")
