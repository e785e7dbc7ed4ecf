cmake_minimum_required(VERSION 3.22)
project(tvcheck VERSION 0.1.0 LANGUAGES C DESCRIPTION "Checks CuTe copy traits and tiled copies")

include(GNUInstallDirs)
if(PROJECT_IS_TOP_LEVEL)
  include(CTest)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
  endif()
endif()

option(TVCHECK_WERROR "Treat warnings as errors" OFF)
option(TVCHECK_CUDA "Build GPU support if there is a CUDA Toolkit" ON)
set(TVCHECK_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")
set(TVCHECK_ORACLE_DIR "" CACHE PATH "A folder of recorded results for the tests to compare with")

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(GMP REQUIRED IMPORTED_TARGET gmp)
pkg_check_modules(Jansson REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(Libedit QUIET IMPORTED_TARGET libedit)

include(cmake/Targets.cmake)

# Each folder links only folders above it.
add_subdirectory(algebra)
add_subdirectory(traits)
add_subdirectory(sim)
add_subdirectory(kernels)
add_subdirectory(verify)
add_subdirectory(cli)

include(cmake/Library.cmake)
include(cmake/tvcheckAddTest.cmake)

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/Packages.cmake)
  add_subdirectory(tests/bench)
  add_subdirectory(tests/fuzz)
  if(BUILD_TESTING)
    add_subdirectory(tests)
  endif()
endif()
