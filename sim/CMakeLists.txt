tv_layer(sim tv_traits)
