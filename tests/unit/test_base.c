#include "base/arena.h"
#include "base/buffer.h"
#include "base/elements.h"
#include "base/status.h"
#include "support/suite.h"

#include <math.h>

START_TEST(an_error_is_one_line_of_valid_utf8) {
    sl_error error;
    ck_assert_int_eq(sl_fail(&error, SL_INVALID, "%s", "é\n\x1b[0m\xff\xe2\x82"), SL_INVALID);
    ck_assert_str_eq(error.detail, "é  [0m???");
    sl_error_set(&error, SL_IO, "reading: %.2s", error.detail);
    ck_assert_str_eq(error.detail, "reading: é");
}
END_TEST

START_TEST(an_arena_charges_its_budget_and_gives_it_back) {
    sl_budget budget = {.limit = 100000};
    sl_arena arena = {.budget = &budget};
    ck_assert_str_eq(sl_arena_printf(&arena, "%d-%s", 4, "x"), "4-x");
    ck_assert_ptr_nonnull(SL_NEW(&arena, float, 20000));
    ck_assert_uint_gt(budget.used, 80000);
    ck_assert_ptr_null(SL_NEW(&arena, float, 20000));
    ck_assert(arena.budget->refused);
    ck_assert_ptr_null(sl_arena_alloc(&arena, SIZE_MAX / 2, 4));
    sl_arena_free(&arena);
    ck_assert_uint_eq(budget.used, 0);
}
END_TEST

START_TEST(a_buffer_stops_at_its_ceiling_and_stays_failed) {
    sl_buffer buffer = {.ceiling = 5};
    ck_assert(sl_buffer_printf(&buffer, "%d", 12345));
    ck_assert(!sl_buffer_puts(&buffer, "6"));
    ck_assert(!sl_buffer_puts(&buffer, ""));
    ck_assert_str_eq(buffer.bytes, "12345");
    sl_buffer_free(&buffer);
}
END_TEST

START_TEST(every_float16_widens_exactly) {
    for (int half = 0; half < 0x7c00; half++) {
        int exponent = half >> 10, fraction = half & 0x3ff;
        float expected =
            exponent ? ldexpf((float)(1024 + fraction), exponent - 25) : ldexpf((float)fraction, -24);
        if (sl_float_from_f16((uint16_t)half) != expected ||
            sl_float_from_f16((uint16_t)(half | 0x8000)) != -expected)
            ck_abort_msg("%04x widens wrongly", half);
    }
    ck_assert(isinf(sl_float_from_f16(0x7c00)) && isnan(sl_float_from_f16(0x7e00)));
}
END_TEST

void sl_test_suite(TCase *tests) {
    tcase_add_test(tests, an_error_is_one_line_of_valid_utf8);
    tcase_add_test(tests, an_arena_charges_its_budget_and_gives_it_back);
    tcase_add_test(tests, a_buffer_stops_at_its_ceiling_and_stays_failed);
    tcase_add_test(tests, every_float16_widens_exactly);
}
