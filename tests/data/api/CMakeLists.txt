# A user's C++ project, built against an installed tvcheck.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)
find_package(tvcheck 0.1 REQUIRED)
foreach(library IN ITEMS tvcheck static)
  add_executable(with_${library} consumer.cpp)
  target_compile_options(with_${library} PRIVATE -Wall -Wextra -Wpedantic -Werror)
  target_link_libraries(with_${library} PRIVATE tvcheck::${library})
endforeach()
