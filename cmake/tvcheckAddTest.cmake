# tvcheck_add_test(NAME PATH... [OPTIONS OPTION...])
#
# Adds a CTest test that runs `tvcheck verify OPTION... PATH...` in the current source folder. It
# passes only if everything checked holds.
function(tvcheck_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" OPTIONS)
  if(NOT DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "tvcheck_add_test(${name}) needs a header, a folder or a .tv file")
  endif()
  add_test(NAME ${name}
    COMMAND $<TARGET_FILE:tvcheck::cli> verify ${arg_OPTIONS} -- ${arg_UNPARSED_ARGUMENTS}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    COMMAND_EXPAND_LISTS)
endfunction()
