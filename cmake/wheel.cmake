# The wheel: the extension and the command, on one copy of the library, with every library that a
# system might lack. They have names of their own, so that they never
# stand in for another package's copy, nor the other way round.

find_package(nanobind CONFIG REQUIRED)
find_program(TWINCV_PATCHELF patchelf REQUIRED)

nanobind_add_module(_core STABLE_ABI NB_DOMAIN twincv python/module.cc)
twincv_sources(_core python/*.cc)
target_link_libraries(_core PRIVATE twincv_io)
target_link_options(_core PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/module.map)

set_target_properties(twincv PROPERTIES OUTPUT_NAME twincv_wheel)
set_target_properties(twincv_io PROPERTIES OUTPUT_NAME twincv_wheel_io)

install(TARGETS _core DESTINATION twincv)
install(TARGETS twincv twincv_c twincv_io DESTINATION twincv/lib)
install(DIRECTORY c/include DESTINATION twincv)
if(TWINCV_ONNXRUNTIME)
  install(TARGETS twincv_onnxruntime DESTINATION twincv/lib)
endif()
install(TARGETS twincv_cli DESTINATION twincv/bin)
install(DIRECTORY ${fetched}/licenses DESTINATION twincv OPTIONAL)
set(linked ${twincv_io_libraries})
if(TWINCV_TBB)
  list(APPEND linked $<TARGET_FILE:TBB::tbb>)
endif()
install(CODE "execute_process(COMMAND \"${Python_EXECUTABLE}\" \"${PROJECT_SOURCE_DIR}/cmake/vendor.py\"
                              \"${TWINCV_PATCHELF}\" \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/twincv\"
                              \"${linked}\"
                              COMMAND_ERROR_IS_FATAL ANY)")
