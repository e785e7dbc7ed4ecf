tv_layer(cli tv_verify)
file(GLOB page CONFIGURE_DEPENDS views/page/*)
tv_embed(tv_cli tv_page_files ${page})
if(Libedit_FOUND)
  target_link_libraries(tv_cli PRIVATE PkgConfig::Libedit)
  target_compile_definitions(tv_cli PRIVATE TV_HAVE_LIBEDIT)
endif()

add_executable(tvcheck main.c)
target_link_libraries(tvcheck PRIVATE tv_cli)
set_target_properties(tvcheck PROPERTIES EXPORT_NAME cli
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
tv_configure(tvcheck)
add_executable(tvcheck::cli ALIAS tvcheck)

add_subdirectory(manual)
