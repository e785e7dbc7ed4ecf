# How every target of this project is compiled.

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

function(tv_configure target)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
  target_compile_definitions(${target} PRIVATE _XOPEN_SOURCE=700 _DEFAULT_SOURCE)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wconversion -Wshadow -Wvla
    -Wno-missing-field-initializers -fno-semantic-interposition
    $<$<BOOL:${TVCHECK_WERROR}>:-Werror>)
  if(TVCHECK_SANITIZE)
    target_compile_options(${target} PRIVATE -fsanitize=${TVCHECK_SANITIZE}
      -fno-sanitize-recover=all -fno-omit-frame-pointer)
    target_link_options(${target} PRIVATE -fsanitize=${TVCHECK_SANITIZE})
  endif()
endfunction()

# tv_layer(NAME [LIBRARY...]): the static library tv_NAME, from the C files below this folder.
function(tv_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
  list(FILTER sources EXCLUDE REGEX "/(main|manual/[^/]*)\\.c$")
  add_library(tv_${name} STATIC ${sources})
  target_link_libraries(tv_${name} PUBLIC ${ARGN})
  tv_configure(tv_${name})
endfunction()

# tv_embed(TARGET SYMBOL FILE...): `const tv_embedded SYMBOL[]` holds the files.
function(tv_embed target symbol)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${symbol}.c)
  list(JOIN ARGN "|" files)
  add_custom_command(OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DSYMBOL=${symbol} -DOUTPUT=${output} -DFILES=${files}
            -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
    DEPENDS ${ARGN} ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    VERBATIM)
  target_sources(${target} PRIVATE ${output})
endfunction()
