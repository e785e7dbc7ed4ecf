# One Criterion program for each folder of suites.

pkg_check_modules(Criterion QUIET IMPORTED_TARGET criterion)
if(NOT Criterion_FOUND)
  message(STATUS "tvcheck: building without the tests, which need Criterion")
  return()
endif()

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(tv_test_support STATIC ${support_sources})
target_link_libraries(tv_test_support PUBLIC tv_cli PkgConfig::Criterion)
target_compile_definitions(tv_test_support PRIVATE TV_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  TV_BINARY_DIR="${PROJECT_BINARY_DIR}" TV_ORACLE_DIR="${TVCHECK_ORACLE_DIR}")
tv_configure(tv_test_support)

# Criterion exits 0 on a leak and on a filter that matches nothing, so its output is read too.
# Its per-test timeouts leak, so the time limit is CTest's.
function(tv_suite name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.c)
  add_executable(test_${name} ${sources})
  target_link_libraries(test_${name} PRIVATE tv_test_support)
  add_dependencies(test_${name} tvcheck)
  tv_configure(test_${name})
  add_test(NAME ${name} COMMAND test_${name} --verbose WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES TIMEOUT 600
    ENVIRONMENT ASAN_OPTIONS=abort_on_error=1:detect_stack_use_after_return=1
    FAIL_REGULAR_EXPRESSION "LeakSanitizer;Tested: 0 ")
endfunction()

foreach(suite IN ITEMS algebra api compatibility notation traits tiled reader schemes tma sim chains kernels verify cli)
  tv_suite(${suite})
endforeach()

# A stand-in driver, so that the runner is tested with no GPU.
get_directory_property(cuda_headers DIRECTORY ../kernels DEFINITION cuda_headers)
if(cuda_headers)
  add_library(tv_mock_driver SHARED kernels/mock/driver.c kernels/mock/jobs_kernel.c
    kernels/mock/tma_kernel.c kernels/mock/chain_kernel.c)
  set_target_properties(tv_mock_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/mock)
  target_include_directories(tv_mock_driver SYSTEM PRIVATE ${cuda_headers})
  target_link_libraries(tv_mock_driver PRIVATE m)
  tv_configure(tv_mock_driver)
  add_dependencies(test_kernels tv_mock_driver)
  add_dependencies(test_tma tv_mock_driver)
endif()

# The tests build it as a user would. This is for the warnings and the lint.
add_executable(example_findings ../examples/findings.c)
target_link_libraries(example_findings PRIVATE tvcheck::static)
tv_configure(example_findings)
