# tvcheck_add_test(NAME PATH... [REQUIRE model|hardware] [EXCLUDE GLOB...] [OPTIONS OPTION...])
#
# Adds a CTest test that runs `tvcheck verify OPTION... PATH...` in the current source folder. It
# passes only if everything checked holds. REQUIRE and EXCLUDE give --require and --exclude.
function(tvcheck_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" REQUIRE "EXCLUDE;OPTIONS")
  if(NOT DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "tvcheck_add_test(${name}) needs a header, a folder or a .tv file")
  endif()
  if(DEFINED arg_REQUIRE OR "REQUIRE" IN_LIST arg_KEYWORDS_MISSING_VALUES)
    if(NOT arg_REQUIRE MATCHES "^(model|hardware)$")
      message(FATAL_ERROR "tvcheck_add_test(${name}): REQUIRE takes model or hardware")
    endif()
    list(APPEND arg_OPTIONS --require=${arg_REQUIRE})
  endif()
  foreach(glob IN LISTS arg_EXCLUDE)
    list(APPEND arg_OPTIONS "--exclude=${glob}")
  endforeach()
  add_test(NAME ${name}
    COMMAND $<TARGET_FILE:tvcheck::cli> verify ${arg_OPTIONS} -- ${arg_UNPARSED_ARGUMENTS}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    COMMAND_EXPAND_LISTS)
endfunction()
