# Adds the CUDA backend to the library, or its stand-in. The toolkit is found as in Bazel.

if(TWINCV_CUDA AND NOT CMAKE_CUDA_COMPILER)
  if(DEFINED ENV{CUDA_HOME})
    find_program(CMAKE_CUDA_COMPILER nvcc PATHS $ENV{CUDA_HOME}/bin NO_DEFAULT_PATH)
  else()
    find_program(CMAKE_CUDA_COMPILER nvcc)
  endif()
endif()

if(NOT TWINCV_CUDA OR NOT CMAKE_CUDA_COMPILER)
  message(STATUS "twincv: building without CUDA")
  target_sources(twincv PRIVATE cuda/absent.cc)
  return()
endif()

if(DEFINED ENV{TWINCV_CUDA_ARCHITECTURES})
  string(REGEX REPLACE "([0-9]+)" "sm_\\1" code $ENV{TWINCV_CUDA_ARCHITECTURES})
else()
  execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --list-gpu-code OUTPUT_VARIABLE known
                  COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "sm_(75|80|90|100|120)" code "${known}")
  list(JOIN code "," code)
endif()

enable_language(CUDA)
twincv_sources(twincv cuda/*.cc cuda/*.cu)
set_target_properties(twincv PROPERTIES CUDA_ARCHITECTURES OFF CUDA_RUNTIME_LIBRARY Static)
target_include_directories(twincv SYSTEM PRIVATE ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
# The second line wins over a --use_fast_math in CUDAFLAGS.
set(flags -std=c++20
          --fmad=false --ftz=false --prec-div=true --prec-sqrt=true
          --expt-relaxed-constexpr -Xcompiler=-ffp-contract=off -Xfatbin=-compress-all
          -Xptxas=--disable-warnings)
target_compile_options(twincv PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:${flags}>")

file(GLOB_RECURSE kernels CONFIGURE_DEPENDS cuda/*.cu)
set_source_files_properties(${kernels} PROPERTIES COMPILE_OPTIONS "-arch=compute_75;-code=compute_75,${code}")
# This one uses instructions that the oldest GPUs lack, and its row is not chosen there.
string(REGEX REPLACE ",sm_7[0-9]" "" code ",${code}")
set_source_files_properties(cuda/resize/tensor_cores_u8.cu PROPERTIES COMPILE_OPTIONS "-arch=compute_80;-code=compute_80${code}")
