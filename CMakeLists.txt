# Serves `cmake --install` and the wheel. Bazel is the main build; the flags that decide a result
# are the same as in bazel/defs.bzl and bazel/nvcc.bzl.
cmake_minimum_required(VERSION 3.25)

file(STRINGS cv/include/twincv/version.h version_line REGEX "define TWINCV_VERSION ")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_line}")
project(twincv VERSION ${version} LANGUAGES CXX)

option(TWINCV_CUDA "Build the CUDA backend if nvcc is found" ON)
option(TWINCV_CLI "Build the twincv command" OFF)
option(TWINCV_FETCH "Fetch from conda-forge what is needed and not installed" ON)
if(NOT CMAKE_BUILD_TYPE AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_BUILD_TYPE Release)
endif()

include(GNUInstallDirs)
include(cmake/dependencies.cmake)

function(twincv_sources target)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${ARGN})
  list(FILTER sources EXCLUDE REGEX "cuda/absent.cc$")
  target_sources(${target} PRIVATE ${sources})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  set_target_properties(${target} PROPERTIES CXX_STANDARD 20 CXX_EXTENSIONS OFF)
  target_compile_options(
    ${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-fno-fast-math;-ffp-contract=off;-fno-math-errno>")
  target_link_options(${target} PRIVATE -fno-fast-math)
endfunction()

add_library(twincv SHARED)
add_library(twincv::twincv ALIAS twincv)
twincv_sources(twincv common/*.cc cpu/*.cc cv/*.cc)
target_compile_features(twincv INTERFACE cxx_std_17)
target_compile_options(twincv PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fno-semantic-interposition>)
target_include_directories(
  twincv PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/common/include;${PROJECT_SOURCE_DIR}/cv/include>")
target_include_directories(twincv SYSTEM PRIVATE ${TWINCV_HIGHWAY_INCLUDE})
target_link_libraries(twincv PRIVATE TBB::tbb)
target_link_options(twincv PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/library.map)
include(cmake/cuda.cmake)

if(TWINCV_CLI)
  add_executable(twincv_cli)
  twincv_sources(twincv_cli cli/*.cc)
  set_target_properties(twincv_cli PROPERTIES OUTPUT_NAME twincv)
  target_compile_options(twincv_cli PRIVATE -O1)
  target_include_directories(twincv_cli SYSTEM PRIVATE ${twincv_cli_includes})
  target_link_libraries(twincv_cli PRIVATE twincv ${twincv_cli_libraries})
endif()

if(SKBUILD)
  include(cmake/wheel.cmake)
else()
  include(cmake/install.cmake)
endif()
