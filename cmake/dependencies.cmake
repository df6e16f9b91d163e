# Finds Highway's headers, oneTBB and what the command needs.

set(fetched ${PROJECT_BINARY_DIR}/fetched)
if(SKBUILD)
  find_package(Python REQUIRED COMPONENTS Interpreter Development.Module
               OPTIONAL_COMPONENTS Development.SABIModule)
  set(TWINCV_CLI ON)
  if(TWINCV_FETCH)
    execute_process(COMMAND ${Python_EXECUTABLE} ${PROJECT_SOURCE_DIR}/cmake/fetch.py ${fetched}
                    OUTPUT_VARIABLE prefixes OUTPUT_STRIP_TRAILING_WHITESPACE
                    COMMAND_ERROR_IS_FATAL ANY)
    list(PREPEND CMAKE_PREFIX_PATH ${prefixes})
  endif()
endif()

# That header came with Highway 1.3.
find_path(TWINCV_HIGHWAY_INCLUDE hwy/auto_tune.h)
find_program(TWINCV_CONDA NAMES micromamba mamba conda)
if(NOT TWINCV_HIGHWAY_INCLUDE AND TWINCV_FETCH AND TWINCV_CONDA)
  execute_process(COMMAND ${TWINCV_CONDA} create -q -y -p ${fetched} --no-deps --override-channels
                          -c conda-forge libhwy=1.4 COMMAND_ERROR_IS_FATAL ANY)
  find_path(TWINCV_HIGHWAY_INCLUDE hwy/auto_tune.h PATHS ${fetched}/include)
endif()
if(NOT TWINCV_HIGHWAY_INCLUDE)
  message(FATAL_ERROR "twincv needs the headers of Highway 1.3 or later. Add their prefix to "
                      "CMAKE_PREFIX_PATH, or put micromamba, mamba or conda on PATH.")
endif()

find_package(TBB 2021 CONFIG)
if(NOT TBB_FOUND)
  message(FATAL_ERROR "twincv needs oneTBB (Debian: libtbb-dev).")
endif()

if(TWINCV_CLI)
  foreach(header CLI/CLI.hpp jpeglib.h libexif/exif-data.h nlohmann/json.hpp png.h)
    string(MAKE_C_IDENTIFIER TWINCV_${header} variable)
    find_path(${variable} ${header} REQUIRED)
    list(APPEND twincv_cli_includes ${${variable}})
  endforeach()
  foreach(library exif jpeg png z)
    find_library(TWINCV_lib${library} ${library} REQUIRED)
    list(APPEND twincv_cli_libraries ${TWINCV_lib${library}})
  endforeach()
endif()
