# Finds the headers of Highway and of a JSON parser, oneTBB, the codecs and what the command needs.

set(fetched ${PROJECT_BINARY_DIR}/fetched)
if(SKBUILD)
  find_package(Python REQUIRED COMPONENTS Interpreter Development.Module
               OPTIONAL_COMPONENTS Development.SABIModule)
  set(TWINCV_CLI ON)
  if(TWINCV_FETCH)
    set(TWINCV_ONNXRUNTIME ON)
    execute_process(COMMAND ${Python_EXECUTABLE} ${PROJECT_SOURCE_DIR}/cmake/fetch.py ${fetched}
                    OUTPUT_VARIABLE prefixes OUTPUT_STRIP_TRAILING_WHITESPACE
                    COMMAND_ERROR_IS_FATAL ANY)
    list(PREPEND CMAKE_PREFIX_PATH ${prefixes})
  endif()
endif()

find_program(TWINCV_CONDA NAMES micromamba mamba conda)
function(twincv_find_or_fetch variable header package what)
  find_path(${variable} ${header})
  if(NOT ${variable} AND TWINCV_FETCH AND TWINCV_CONDA)
    execute_process(COMMAND ${TWINCV_CONDA} create -q -y -p ${fetched}/${variable} --no-deps
                            --override-channels -c conda-forge ${package} COMMAND_ERROR_IS_FATAL ANY)
    find_path(${variable} ${header} PATHS ${fetched}/${variable}/include)
  endif()
  if(NOT ${variable})
    message(FATAL_ERROR "twincv needs the headers of ${what}. Add their prefix to "
                        "CMAKE_PREFIX_PATH, or put micromamba, mamba or conda on PATH.")
  endif()
endfunction()

# That header came with Highway 1.3.
twincv_find_or_fetch(TWINCV_HIGHWAY_INCLUDE hwy/auto_tune.h libhwy=1.4 "Highway 1.3 or later")
twincv_find_or_fetch(TWINCV_JSON_INCLUDE nlohmann/json.hpp nlohmann_json "nlohmann's JSON library")

if(TWINCV_ONNXRUNTIME)
  twincv_find_or_fetch(TWINCV_ONNXRUNTIME_INCLUDE onnxruntime/core/session/onnxruntime_cxx_api.h
                       onnxruntime-cpp=1.20 "ONNX Runtime 1.17 or later")
endif()

if(TWINCV_TBB)
  find_package(TBB 2021 CONFIG)
  if(NOT TBB_FOUND)
    message(FATAL_ERROR "twincv needs oneTBB (Debian: libtbb-dev), or -DTWINCV_TBB=OFF.")
  endif()
endif()

function(twincv_find_headers list)
  foreach(header ${ARGN})
    string(MAKE_C_IDENTIFIER TWINCV_${header} variable)
    find_path(${variable} ${header} REQUIRED)
    list(APPEND folders ${${variable}})
  endforeach()
  set(${list} ${folders} PARENT_SCOPE)
endfunction()

if(TWINCV_CLI)
  set(TWINCV_IO ON)
  twincv_find_headers(twincv_cli_includes CLI/CLI.hpp nlohmann/json.hpp)
endif()

if(TWINCV_IO)
  twincv_find_headers(twincv_io_includes gif_lib.h jpeglib.h leptonica/allheaders.h
                      libexif/exif-data.h png.h tiffio.h webp/demux.h)
  foreach(library exif gif jpeg leptonica png tiff webp webpdemux)
    find_library(TWINCV_lib${library} ${library} REQUIRED)
    list(APPEND twincv_io_libraries ${TWINCV_lib${library}})
  endforeach()
endif()
