# Drivers that time calls in process. They are built on request, by harness.py.

file(GLOB drivers CONFIGURE_DEPENDS *.c)
foreach(source IN LISTS drivers)
  get_filename_component(name ${source} NAME_WE)
  add_executable(bench_${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(bench_${name} PRIVATE tv_verify)
  set_target_properties(bench_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  tv_configure(bench_${name})
endforeach()
