# find_package(tvcheck) gives tvcheck::tvcheck, which is shared, and tvcheck::static.

# Only the static library needs these.
find_package(PkgConfig QUIET)
if(PkgConfig_FOUND)
  pkg_check_modules(GMP QUIET IMPORTED_TARGET gmp)
endif()

include(${CMAKE_CURRENT_LIST_DIR}/tvcheckTargets.cmake)
