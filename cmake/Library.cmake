# libtvcheck, shared and static: the layers behind the headers in include/, from their own objects.

include(CMakePackageConfigHelpers)

set(layers tv_base tv_algebra tv_traits tv_reader tv_sim tv_kernels tv_verify)
list(TRANSFORM layers REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE library_objects)

add_library(tvcheck_shared SHARED ${library_objects})
add_library(tvcheck_static STATIC ${library_objects})
set_target_properties(tvcheck_shared PROPERTIES EXPORT_NAME tvcheck
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
set_target_properties(tvcheck_static PROPERTIES EXPORT_NAME static)
add_library(tvcheck::tvcheck ALIAS tvcheck_shared)
add_library(tvcheck::static ALIAS tvcheck_static)

foreach(target IN ITEMS tvcheck_shared tvcheck_static)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME tvcheck LINKER_LANGUAGE C)
  target_include_directories(${target} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(${target} PRIVATE PkgConfig::GMP PkgConfig::Jansson ${CMAKE_DL_LIBS}
    ${CMAKE_THREAD_LIBS_INIT})
  add_dependencies(${target} ${layers})
  tv_configure(${target})
endforeach()

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/tvcheck)
write_basic_package_version_file(tvcheckConfigVersion.cmake COMPATIBILITY SameMajorVersion)
file(RELATIVE_PATH pc_includedir ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/tvcheck.pc.in tvcheck.pc @ONLY)

install(TARGETS tvcheck tvcheck_shared tvcheck_static EXPORT tvcheckTargets)
install(DIRECTORY include/tvcheck TYPE INCLUDE)
install(EXPORT tvcheckTargets NAMESPACE tvcheck:: DESTINATION ${package_dir})
install(FILES cmake/tvcheckConfig.cmake cmake/tvcheckAddTest.cmake
  ${PROJECT_BINARY_DIR}/tvcheckConfigVersion.cmake DESTINATION ${package_dir})
install(FILES ${PROJECT_BINARY_DIR}/tvcheck.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
