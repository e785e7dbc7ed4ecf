# find_package(tvcheck) gives the program tvcheck::cli, the libraries tvcheck::tvcheck (shared) and
# tvcheck::static, and tvcheck_add_test.

# Only the static library needs these.
find_package(PkgConfig QUIET)
if(PkgConfig_FOUND)
  pkg_check_modules(GMP QUIET IMPORTED_TARGET gmp)
  pkg_check_modules(Jansson QUIET IMPORTED_TARGET jansson)
endif()

include(${CMAKE_CURRENT_LIST_DIR}/tvcheckTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/tvcheckAddTest.cmake)
