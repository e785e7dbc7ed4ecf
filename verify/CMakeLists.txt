tv_layer(verify tv_reader tv_sim tv_kernels PkgConfig::Jansson Threads::Threads)
