add_executable(fail_allocations fail_allocations.c allocator.c)
target_compile_definitions(fail_allocations PRIVATE SL_FIXTURES="${PROJECT_SOURCE_DIR}/tests/fixtures"
                                                    SL_MODELS="${PROJECT_SOURCE_DIR}/models")
target_link_libraries(fail_allocations PRIVATE searchlight_daemon)
foreach(symbol malloc calloc realloc aligned_alloc strdup scandir free mmap munmap _Znwm)
  target_link_options(fail_allocations PRIVATE LINKER:--wrap=${symbol})
endforeach()

if(SEARCHLIGHT_SANITIZE)
  set(fewer --by-stack)
endif()
add_test(NAME fail_allocations_loading COMMAND fail_allocations loading ${fewer})
add_test(NAME fail_allocations_serving COMMAND fail_allocations serving ${fewer})
