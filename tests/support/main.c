#include "support/suite.h"

#include <stdlib.h>

int main(int count, char **arguments) {
    (void)count;
    Suite *suite = suite_create(arguments[0]);
    TCase *tests = tcase_create("tests");
    tcase_set_timeout(tests, 300); /* only to end a hang: no test is timed */
    sl_test_suite(tests);
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner), run = srunner_ntests_run(runner);
    srunner_free(runner);
    return failed || !run ? EXIT_FAILURE : EXIT_SUCCESS;
}
