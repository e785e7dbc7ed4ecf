tv_layer(algebra tv_base PkgConfig::GMP)
