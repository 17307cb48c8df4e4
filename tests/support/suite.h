/* What a unit test's file gives to the shared main(). */
#ifndef SL_TESTS_SUITE_H
#define SL_TESTS_SUITE_H

#include <check.h>

/* Adds the file's tests with tcase_add_test. */
void sl_test_suite(TCase *tests);

#endif
