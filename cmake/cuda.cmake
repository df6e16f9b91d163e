# Adds the CUDA backend to the library, or its stand-in. The toolkit is found as in Bazel.

if(TWINCV_CUDA AND NOT CMAKE_CUDA_COMPILER)
  if(DEFINED ENV{CUDA_HOME})
    find_program(CMAKE_CUDA_COMPILER nvcc PATHS $ENV{CUDA_HOME}/bin NO_DEFAULT_PATH)
  else()
    find_program(CMAKE_CUDA_COMPILER nvcc)
  endif()
endif()

if(NOT TWINCV_CUDA)
  set(problem "TWINCV_CUDA is off")
elseif(NOT CMAKE_CUDA_COMPILER)
  set(problem "there is no nvcc in $CUDA_HOME/bin or, without that variable, on PATH")
else()
  execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --version OUTPUT_VARIABLE about ERROR_QUIET)
  string(REGEX MATCH "release ([0-9.]+)" about "${about}")
  if("${CMAKE_MATCH_1}" VERSION_LESS 12.1)
    set(problem "${CMAKE_CUDA_COMPILER} has the version '${CMAKE_MATCH_1}'; expected 12.1 or later")
  else()
    file(WRITE ${PROJECT_BINARY_DIR}/probe.cu "#include <cuda.h>\n#include <nvtx3/nvToolsExt.h>\nint main() {}\n")
    separate_arguments(own_flags UNIX_COMMAND "${CMAKE_CUDA_FLAGS} $ENV{CUDAFLAGS}")
    if(NOT CMAKE_CUDA_HOST_COMPILER AND DEFINED ENV{CUDAHOSTCXX})
      set(CMAKE_CUDA_HOST_COMPILER $ENV{CUDAHOSTCXX})
    endif()
    if(CMAKE_CUDA_HOST_COMPILER)
      list(APPEND own_flags -ccbin ${CMAKE_CUDA_HOST_COMPILER})
    endif()
    execute_process(COMMAND ${CMAKE_CUDA_COMPILER} ${own_flags} probe.cu -o probe OUTPUT_QUIET
                    WORKING_DIRECTORY ${PROJECT_BINARY_DIR} RESULT_VARIABLE failed ERROR_VARIABLE errors)
    if(failed)
      set(problem "${CMAKE_CUDA_COMPILER} cannot build a program with the runtime and NVTX: ${errors}")
    endif()
  endif()
endif()

# pip hides a build's output, so this also goes to the terminal if there is one.
function(twincv_tell text)
  message(STATUS "twincv: ${text}")
  if(SKBUILD)
    execute_process(COMMAND ${CMAKE_COMMAND} -E echo "twincv: ${text}" OUTPUT_FILE /dev/tty RESULT_VARIABLE ignored)
  endif()
endfunction()

if(DEFINED problem)
  twincv_tell("building without CUDA, since ${problem}")
  target_sources(twincv PRIVATE cuda/absent.cc)
  return()
endif()

if(DEFINED ENV{TWINCV_CUDA_ARCHITECTURES})
  string(REGEX REPLACE "([0-9]+)" "sm_\\1" code $ENV{TWINCV_CUDA_ARCHITECTURES})
else()
  execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --list-gpu-code OUTPUT_VARIABLE known
                  COMMAND_ERROR_IS_FATAL ANY)
  # A package is built for the GPUs that are present. Its PTX serves any other.
  if(SKBUILD)
    execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                    OUTPUT_VARIABLE present RESULT_VARIABLE ignored ERROR_QUIET)
    string(REPLACE "." "" present "${present}")
    string(REGEX MATCHALL "(75|[89][0-9]|1[0-9][0-9])\n" present "${present}")
    list(JOIN present "|" present)
  endif()
  if(present)
    string(REGEX MATCHALL "sm_(${present})" code "${known}")
    list(TRANSFORM code STRIP)
  endif()
  if(NOT code)
    string(REGEX MATCHALL "sm_(75|80|90|100|120)" code "${known}")
    twincv_tell("building for every generation of GPU, which takes over 30 minutes of one core. \
TWINCV_CUDA_ARCHITECTURES=90, say, takes about 10.")
  endif()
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
