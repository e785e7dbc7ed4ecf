# Nothing links CUDA: the toolkit gives headers, and compiles device/*.cu to images for embedding.

tv_layer(kernels tv_traits ${CMAKE_DL_LIBS})
tv_embed(tv_kernels tv_probe_headers device/cells.h device/tma_probe.cuh)

if(TVCHECK_CUDA)
  find_package(CUDAToolkit 12 QUIET)
endif()
if(NOT TVCHECK_CUDA OR NOT CUDAToolkit_FOUND OR NOT CUDAToolkit_NVCC_EXECUTABLE)
  message(STATUS "tvcheck: building without GPU support, which needs CUDA Toolkit 12 or later")
  return()
endif()
message(STATUS "tvcheck: building GPU support with CUDA ${CUDAToolkit_VERSION}")

# Each pair is a virtual and a real architecture, so that a GPU gets machine code with all of its
# instructions. For a GPU that is newer than the toolkit, the driver compiles the PTX.
execute_process(COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} --list-gpu-code OUTPUT_VARIABLE known)
set(targets -gencode=arch=compute_90,code=compute_90)
foreach(pair IN ITEMS 50:50 50:60 50:70 75:75 80:80 90:90 90:100 90:120)
  string(REGEX MATCH "(.*):(.*)" pair ${pair})
  set(virtual ${CMAKE_MATCH_1})
  set(card ${CMAKE_MATCH_2})
  if(known MATCHES "sm_${card}\n")
    list(APPEND targets -gencode=arch=compute_${virtual},code=sm_${card})
    list(APPEND cards ${card})
  endif()
endforeach()
list(GET cards 0 oldest_card)

# ptxas advises against multicast unless the code is for one chip alone, as with sm_90a.
execute_process(COMMAND ${CUDAToolkit_BIN_DIR}/ptxas --help OUTPUT_VARIABLE options)
if(options MATCHES "--suppress-async-bulk-multicast-advisory-warning")
  list(APPEND targets -Xptxas=${CMAKE_MATCH_0})
endif()

# Chains start at sm_80, and their wgmma is in sm_90a alone.
set(targets_of_chains -gencode=arch=compute_80,code=sm_80 -gencode=arch=compute_90a,code=sm_90a
  -gencode=arch=compute_90,code=compute_90)

file(GLOB device_sources CONFIGURE_DEPENDS device/*.cu)
file(GLOB device_headers CONFIGURE_DEPENDS device/*.h)
foreach(source IN LISTS device_sources)
  get_filename_component(name ${source} NAME_WE)
  set(image ${CMAKE_CURRENT_BINARY_DIR}/${name}.fatbin)
  if(NOT targets_of_${name})
    set(targets_of_${name} ${targets})
  endif()
  add_custom_command(OUTPUT ${image}
    COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -fatbin ${targets_of_${name}} -Xfatbin=-compress-all
            -Wno-deprecated-gpu-targets $<$<BOOL:${TVCHECK_WERROR}>:-Werror=all-warnings>
            -o ${image} ${source}
    DEPENDS ${source} ${device_headers}
    COMMAND_EXPAND_LISTS VERBATIM)
  list(APPEND images ${image})
endforeach()
tv_embed(tv_kernels tv_kernel_images ${images})

set(cuda_headers ${CUDAToolkit_INCLUDE_DIRS})
target_include_directories(tv_kernels SYSTEM PRIVATE ${cuda_headers})
target_compile_definitions(tv_kernels PRIVATE TV_HAVE_CUDA TV_OLDEST_ARCH=${oldest_card})

# NVRTC is a separate package, and only users' own ops need it.
find_path(TVCHECK_NVRTC_INCLUDE_DIR nvrtc.h HINTS ${cuda_headers} NO_DEFAULT_PATH)
if(TVCHECK_NVRTC_INCLUDE_DIR)
  target_compile_definitions(tv_kernels PRIVATE TV_HAVE_NVRTC
    TV_TOOLKIT_LIBRARY_DIR="${CUDAToolkit_LIBRARY_DIR}")
endif()
