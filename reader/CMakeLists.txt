tv_layer(reader tv_traits)
