tv_layer(traits tv_algebra)

file(GLOB catalog CONFIGURE_DEPENDS catalog/*.tv)
tv_embed(tv_traits tv_catalog_files ${catalog})
