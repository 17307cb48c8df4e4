option(SEARCHLIGHT_FUZZ "Build the fuzzers; tests/fuzz/run sets this and the sanitizers" OFF)
if(NOT SEARCHLIGHT_FUZZ)
  return()
endif()
if(NOT CMAKE_C_COMPILER_ID MATCHES Clang OR NOT SEARCHLIGHT_SANITIZE MATCHES fuzzer-no-link)
  message(FATAL_ERROR "The fuzzers need clang and -DSEARCHLIGHT_SANITIZE=address,undefined,fuzzer-no-link")
endif()

# The kernels parse nothing, and instrumenting their unrolled loops takes longer than all the rest.
target_compile_options(sl_kernels PRIVATE -fno-sanitize=all -g0)

# Each fuzz_NAME.c defines LLVMFuzzerTestOneInput and becomes the program fuzz_NAME.
file(GLOB fuzzers CONFIGURE_DEPENDS fuzz_*.c)
foreach(source ${fuzzers})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_compile_definitions(${name} PRIVATE SL_FIXTURES="${PROJECT_SOURCE_DIR}/tests/fixtures")
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  target_link_libraries(${name} PRIVATE $<TARGET_NAME_IF_EXISTS:searchlight_daemon> searchlight_static)
endforeach()
target_sources(fuzz_formats PRIVATE ../support/round_trip.c ../support/stand_in.c)
target_include_directories(fuzz_formats PRIVATE ..)
