# The man page and shell completion, written at build time from the table of commands.

if(CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
  return()
endif()

add_executable(tv_manual main.c man.c completion.c)
target_link_libraries(tv_manual PRIVATE tv_cli)
tv_configure(tv_manual)

set(files tvcheck.1 tvcheck.bash _tvcheck tvcheck.fish)
add_custom_command(OUTPUT ${files} COMMAND tv_manual ${files} DEPENDS tv_manual VERBATIM)
add_custom_target(tv_manual_files ALL DEPENDS ${files})

set(here ${CMAKE_CURRENT_BINARY_DIR})
set(data ${CMAKE_INSTALL_DATADIR})
install(FILES ${here}/tvcheck.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${here}/tvcheck.bash DESTINATION ${data}/bash-completion/completions RENAME tvcheck)
install(FILES ${here}/_tvcheck DESTINATION ${data}/zsh/site-functions)
install(FILES ${here}/tvcheck.fish DESTINATION ${data}/fish/vendor_completions.d)
