# The example is built as a user would build it: against the public headers alone.
add_executable(example_translate ${PROJECT_SOURCE_DIR}/examples/translate.c)
set_target_properties(example_translate PROPERTIES INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(example_translate PRIVATE searchlight_static)

add_test(NAME example_translate
         COMMAND example_translate ${PROJECT_SOURCE_DIR}/tests/fixtures/toy-t5 fr "The mouse sleeps.")
set_tests_properties(example_translate PROPERTIES PASS_REGULAR_EXPRESSION "^La souris dort\\.\n.* -> .*\\(0\\.[0-9]+\\)\n"
                                                  FAIL_REGULAR_EXPRESSION "Sanitizer")
