#include "base/elements.h"
#include "base/numbers.h"
#include "server/api/reply/json.h"
#include "support/suite.h"

#include <float.h>
#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const char *printed(float value, int decimals) {
    static char text[SL_NUMBER_ROOM];
    *sl_print_number(text, value, decimals) = '\0';
    return text;
}

START_TEST(numbers_look_as_people_write_them) {
    static const struct {
        float value;
        int decimals;
        const char *text;
    } cases[] = {
        {0, SL_EXACT, "0.0"},
        {-0.0f, SL_EXACT, "-0.0"},
        {1, SL_EXACT, "1.0"},
        {0.1f, SL_EXACT, "0.1"},
        {-12.5f, SL_EXACT, "-12.5"},
        {1200, SL_EXACT, "1200.0"},
        {16777216, SL_EXACT, "16777216.0"},
        {1e-6f, SL_EXACT, "0.000001"},
        {1.5e-7f, SL_EXACT, "1.5e-7"},
        {1e30f, SL_EXACT, "1e30"},
        {FLT_MAX, SL_EXACT, "3.4028235e38"},
        {-INFINITY, SL_EXACT, "null"},
        {NAN, 2, "null"},
        {0.12345f, 3, "0.123"},
        {0.9996f, 3, "1.0"},
        {-0.0004f, 3, "0.0"},
        {2.5f, 0, "2.0"},
        {1e30f, 2, "1e30"},
    };
    for (int i = 0; i < SL_COUNT(cases); i++)
        ck_assert_str_eq(printed(cases[i].value, cases[i].decimals), cases[i].text);
}
END_TEST

static void check_round_trip(uint32_t bits) {
    float value = sl_float_from_bits(bits);
    const char *text = printed(value, SL_EXACT);
    if (isfinite(value) &&
        (sl_float_bits(strtof(text, NULL)) != bits || sl_float_bits((float)strtod(text, NULL)) != bits))
        ck_abort_msg("%a was printed as %s", value, text);
}

START_TEST(every_kind_of_float_reads_back_the_same) {
    for (uint64_t bits = 0; bits <= UINT32_MAX; bits += 9973)
        check_round_trip((uint32_t)bits);
    for (uint32_t near = 0; near < 16; near++) {
        for (uint32_t exponent = 0; exponent < 256; exponent++)
            check_round_trip((exponent << 23) + near - 8);
        for (int power = -45; power <= 38; power++)
            check_round_trip(sl_float_bits((float)pow(10, power)) + near - 8);
    }
}
END_TEST

START_TEST(many_numbers_are_printed_as_each_is_alone) {
    enum {
        COUNT = 201
    };
    float values[COUNT] = {0, -0.0f, NAN, INFINITY};
    unsigned short seed[3] = {1, 2, 3};
    for (int i = 4; i < COUNT; i++)
        values[i] = (float)((erand48(seed) - 0.5) * pow(10, i % 23 - 11));
    for (int decimals = SL_EXACT; decimals <= 12; decimals++) {
        char together[COUNT * SL_NUMBER_ROOM], alone[COUNT * SL_NUMBER_ROOM], *end = alone;
        *sl_print_numbers(together, values, COUNT, decimals) = '\0';
        for (int i = 0; i < COUNT; i++)
            end = stpcpy(stpcpy(end, printed(values[i], decimals)), ",");
        ck_assert_str_eq(together, alone);
    }
}
END_TEST

START_TEST(rounding_agrees_with_printf) {
    for (uint32_t bits = sl_float_bits(1e-13f); bits < sl_float_bits(1e10f); bits += 99991)
        for (int decimals = 0; decimals <= SL_MAX_DECIMALS; decimals++) {
            float value = sl_float_from_bits(bits);
            char expected[64];
            snprintf(expected, sizeof expected, "%.*f", decimals, value);
            double ours = strtod(printed(value, decimals), NULL);
            bool few_digits = value * pow(10, decimals) < 999999999;
            if (few_digits ? ours != strtod(expected, NULL) : (float)ours != value)
                ck_abort_msg("%s was printed as %s", expected, printed(value, decimals));
        }
}
END_TEST

/* Prints through a buffer that cannot hold more than the promised overshoot. */
static sl_buffer in_chunks(sl_draft *draft, size_t limit) {
    sl_buffer all = {0}, chunk = {.ceiling = limit + SL_DRAFT_OVERSHOOT};
    for (bool done = false; !done; chunk.length = 0) {
        done = sl_draft_print(draft, &chunk, limit);
        ck_assert(!chunk.failed && sl_buffer_append(&all, chunk.bytes, chunk.length));
    }
    sl_buffer_free(&chunk);
    sl_draft_free(draft);
    return all;
}

START_TEST(tensors_are_the_same_in_chunks_of_any_size) {
    float values[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, -INFINITY};
    for (size_t limit = 1; limit < 200; limit++) {
        sl_draft draft = {.decimals = SL_EXACT};
        sl_draft_open(&draft, NULL, '{');
        sl_draft_tensor(&draft, "full", &(sl_tensor){values, 4, {2, 1, 2, 3}});
        sl_draft_tensor(&draft, "column", &(sl_tensor){values, 2, {2, 1}});
        sl_draft_tensor(&draft, "no_rows", &(sl_tensor){values, 2, {0, 3}});
        sl_draft_tensor(&draft, "no_columns", &(sl_tensor){values, 2, {2, 0}});
        sl_draft_integer(&draft, "least", INT64_MIN);
        sl_draft_close(&draft, '}');
        sl_buffer text = in_chunks(&draft, limit);
        ck_assert_str_eq(text.bytes,
                         "{\"full\":[[[[1.0,2.0,3.0],[4.0,5.0,6.0]]],[[[7.0,8.0,9.0],[10.0,11.0,null]]]],"
                         "\"column\":[[1.0],[2.0]],\"no_rows\":[],\"no_columns\":[[],[]],"
                         "\"least\":-9223372036854775808}");
        sl_buffer_free(&text);
    }
}
END_TEST

START_TEST(a_long_text_survives_every_cut) {
    static const char unit[] = "\"\\\n\0\x1f é€😀\xe2\x80\xa8";
    sl_buffer original = {0};
    while (original.length < 3000)
        sl_buffer_append(&original, unit, sizeof unit - 1);
    for (size_t limit = 1; limit < 5000; limit = 3 * limit + 1) {
        sl_draft draft = {0};
        sl_draft_text(&draft, NULL, (sl_text){original.bytes, original.length});
        sl_buffer text = in_chunks(&draft, limit);
        json_t *read = json_loadb(text.bytes, text.length, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
        ck_assert_uint_eq(json_string_length(read), original.length);
        ck_assert_mem_eq(json_string_value(read), original.bytes, original.length);
        json_decref(read);
        sl_buffer_free(&text);
    }
    sl_buffer_free(&original);
}
END_TEST

START_TEST(bytes_that_are_not_text_are_replaced) {
    sl_buffer text = {0};
    sl_json_string(&text, "x\xffy\xe2\x82", 5);
    ck_assert_str_eq(text.bytes, "\"x\xef\xbf\xbdy\xef\xbf\xbd\"");
    sl_buffer_free(&text);
}
END_TEST

void sl_test_suite(TCase *tests) {
    tcase_add_test(tests, numbers_look_as_people_write_them);
    tcase_add_test(tests, every_kind_of_float_reads_back_the_same);
    tcase_add_test(tests, many_numbers_are_printed_as_each_is_alone);
    tcase_add_test(tests, rounding_agrees_with_printf);
    tcase_add_test(tests, tensors_are_the_same_in_chunks_of_any_size);
    tcase_add_test(tests, a_long_text_survives_every_cut);
    tcase_add_test(tests, bytes_that_are_not_text_are_replaced);
}
