tv_layer(kernels tv_traits)
