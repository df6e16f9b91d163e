# The wheel: the extension and the command, on one copy of the library, with every library that a
# system might lack. Those that enter a Python process have names of their own, so that they never
# stand in for another package's copy, nor the other way round.

find_package(nanobind CONFIG REQUIRED)
find_program(TWINCV_PATCHELF patchelf REQUIRED)

nanobind_add_module(_core STABLE_ABI NB_DOMAIN twincv python/module.cc)
twincv_sources(_core python/*.cc)
target_link_libraries(_core PRIVATE twincv)
target_link_options(_core PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/module.map)

set_target_properties(twincv PROPERTIES OUTPUT_NAME twincv_wheel INSTALL_RPATH "$ORIGIN")
set_target_properties(_core PROPERTIES INSTALL_RPATH "$ORIGIN/lib")
set_target_properties(twincv_cli PROPERTIES INSTALL_RPATH "$ORIGIN/../lib")
# An RPATH, unlike a RUNPATH, also serves libraries that the command's libraries need.
target_link_options(twincv_cli PRIVATE LINKER:--disable-new-dtags)

install(TARGETS _core DESTINATION twincv)
install(TARGETS twincv DESTINATION twincv/lib)
install(TARGETS twincv_cli DESTINATION twincv/bin)
install(DIRECTORY ${fetched}/licenses DESTINATION twincv OPTIONAL)

foreach(library ${twincv_cli_libraries})
  file(REAL_PATH ${library} file)
  execute_process(COMMAND ${TWINCV_PATCHELF} --print-soname ${file} OUTPUT_VARIABLE soname
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  install(PROGRAMS ${file} RENAME ${soname} DESTINATION twincv/lib)
endforeach()

install(CODE "set(patchelf \"${TWINCV_PATCHELF}\")")
install(CODE [[
  set(lib "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/twincv/lib")
  file(COPY_FILE "$<TARGET_FILE:TBB::tbb>" "${lib}/libtwincv_tbb.so")
  execute_process(COMMAND "${patchelf}" --set-soname libtwincv_tbb.so "${lib}/libtwincv_tbb.so"
                  COMMAND_ERROR_IS_FATAL ANY)
  execute_process(COMMAND "${patchelf}" --replace-needed libtbb.so.12 libtwincv_tbb.so
                          "${lib}/libtwincv_wheel.so" COMMAND_ERROR_IS_FATAL ANY)
]])
