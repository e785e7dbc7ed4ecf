tv_layer(traits tv_algebra)
