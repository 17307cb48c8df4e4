/* What the engine makes of one request: checks, defaults, limits and records. */
#include "support/suite.h"
#include "support/toys.h"

#include <math.h>

#define INTS(...)                                                                                            \
    ((sl_ints){(const int32_t[]){__VA_ARGS__}, sizeof((const int32_t[]){__VA_ARGS__}) / sizeof(int32_t)})
#define FLOATS(...)                                                                                          \
    ((sl_floats){(const float[]){__VA_ARGS__}, sizeof((const float[]){__VA_ARGS__}) / sizeof(float)})

static const char *const CAR = "The red car is parked outside.";

static const sl_sentence *sentence_of(const sl_job *job) {
    return sl_job_result(job, 0)->sentences;
}

START_TEST(the_first_model_that_offers_the_direction_answers) {
    sl_toys toys = sl_toys_start(1, (sl_limits){0});
    sl_item item = sl_toys_item(CAR);
    sl_request request = {.items = &item, .item_count = 1, .target_lang = "DE"};
    sl_job *job = sl_toys_run(&toys, &request);
    ck_assert_ptr_eq(sl_job_model(job), sl_model_describe(toys.models[0]));
    ck_assert_str_eq(sl_job_result(job, 0)->translation.bytes, "Die rote Karre parkt draußen.");
    sl_job_free(job);
    request.target_lang = "ja";
    sl_toys_refused(&toys, &request, SL_INVALID, "en to de");
    request = (sl_request){.items = &item, .item_count = 1, .source_lang = "en"};
    sl_toys_refused(&toys, &request, SL_INVALID, "target_lang");
    request.model = "absent";
    sl_toys_refused(&toys, &request, SL_NOT_FOUND, "toy-marian");
    sl_toys_stop(&toys);
}
END_TEST

START_TEST(a_bad_value_is_refused_by_name) {
    static const sl_alignment_head head = {.layer = 9, .weight = 1};
    const struct {
        sl_request fields;
        sl_status status;
        const char *words;
    } cases[] = {
        {{.beam_size = -1}, SL_INVALID, "beam_size is -1"},
        {{.beam_size = 17}, SL_TOO_LARGE, "limit is 16"},
        {{.beam_size = 2, .n_best = 3}, SL_INVALID, "n_best is 3"},
        {{.min_tokens = 9, .max_tokens = 8}, SL_INVALID, "min_tokens is 9"},
        {{.max_tokens = 1025}, SL_TOO_LARGE, "max_tokens is 1025"},
        {{.has_length_penalty = true, .length_penalty = NAN}, SL_INVALID, "length_penalty"},
        {{.offsets = (sl_offsets)7}, SL_INVALID, "offsets"},
        {{.include = 1}, SL_INVALID, "SL_INSPECT"},
        {{.keep = &(sl_text){"", 0}, .keep_count = 1}, SL_INVALID, "keep[0]"},
        {{.keep_count = 1}, SL_INVALID, "keep"},
        {{.alignment_heads = &head, .alignment_head_count = 1}, SL_INVALID, "alignment_heads"},
        {{.task = SL_ALIGN}, SL_INVALID, "target is missing"},
        {{.task = SL_INSPECT, .n_best = 2}, SL_INVALID, "n_best"},
        {{.task = SL_INSPECT, .layers = INTS(0, 2)}, SL_INVALID, "layers[1] is 2"},
        {{.task = SL_INSPECT, .heads = INTS(3, -1)}, SL_INVALID, "heads[1] names 3 a second time"},
        {{.task = SL_INSPECT, .heads = INTS(INT32_MIN)}, SL_INVALID, "heads[0]"},
        {{.task = SL_INSPECT, .candidates = 3}, SL_INVALID, "include"},
        {{.task = SL_INSPECT, .include = SL_INCLUDE(SL_CANDIDATES), .candidates = 65},
         SL_TOO_LARGE,
         "limit is 64"},
    };
    sl_toys toys = sl_toys_start(1, (sl_limits){0});
    sl_item item = sl_toys_item(CAR);
    for (size_t at = 0; at < sizeof cases / sizeof *cases; at++) {
        sl_request request = cases[at].fields;
        request.items = &item;
        request.item_count = 1;
        request.target_lang = "fr";
        sl_toys_refused(&toys, &request, cases[at].status, cases[at].words);
    }
    sl_request request = sl_toys_request(&toys, 0, SL_TRANSLATE, &item);
    item.target_ids = INTS(4, 188);
    sl_toys_refused(&toys, &request, SL_INVALID, "SL_ALIGN");
    request.task = SL_ALIGN;
    sl_toys_refused(&toys, &request, SL_INVALID, "188");
    item.prefix = item.text;
    sl_toys_refused(&toys, &request, SL_INVALID, "prefix");
    sl_toys_stop(&toys);
}
END_TEST

START_TEST(a_bad_edit_is_refused_by_place) {
    const struct {
        sl_edit edit;
        const char *words;
    } cases[] = {
        {{.kind = SL_EDIT_QUERY, .values = FLOATS(1, 2)}, "edits[1].query has 2 numbers; give 8"},
        {{.kind = SL_EDIT_SCORES, .values = FLOATS(1)}, "edits[1].scores has 1 numbers"},
        {{.kind = SL_EDIT_SCORES, .values = FLOATS(1, INFINITY)}, "edits[1].scores[1]"},
        {{.kind = SL_EDIT_SCORES}, "edits[1].scores is empty"},
        {{.kind = SL_EDIT_WEIGHTS, .values = FLOATS(1, -1)}, "edits[1].weights[1]"},
        {{.kind = SL_EDIT_WEIGHTS, .values = FLOATS(0, 0)}, "edits[1].weights are all 0"},
        {{.kind = SL_EDIT_TEMPERATURE}, "edits[1].temperature is 0"},
        {{.kind = SL_EDIT_TEMPERATURE, .temperature = 1e-44f}, "overflow"},
        {{.kind = SL_EDIT_MASK, .mask = INTS(99)}, "edits[1].mask[0] is 99"},
        {{.kind = SL_EDIT_MASK, .mask = INTS(0), .attention = SL_DECODER}, "edits[1].attention"},
        {{.kind = SL_EDIT_ABLATE, .steps = INTS(-1)}, "edits[1].steps[0]"},
        {{.kind = SL_EDIT_ABLATE, .steps = INTS(0), .attention = SL_ENCODER}, "edits[1].steps"},
        {{.kind = SL_EDIT_ABLATE, .heads = INTS(4)}, "edits[1].heads[0] is 4"},
        {{.kind = (sl_edit_kind)99}, "edits[1].kind is none"},
    };
    sl_toys toys = sl_toys_start(1, (sl_limits){0});
    sl_item item = sl_toys_item(CAR);
    sl_request request = sl_toys_request(&toys, 1, SL_INSPECT, &item);
    for (size_t at = 0; at < sizeof cases / sizeof *cases; at++) {
        sl_edit edits[] = {{.kind = SL_EDIT_ABLATE, .heads = INTS(0)}, cases[at].edit};
        request.edits = edits;
        request.edit_count = 2;
        sl_toys_refused(&toys, &request, SL_INVALID, cases[at].words);
    }
    sl_toys_stop(&toys);
}
END_TEST

START_TEST(an_item_fails_alone) {
    sl_toys toys = sl_toys_start(1, (sl_limits){0});
    sl_item items[] = {sl_toys_item("Hello."), sl_toys_item(CAR), sl_toys_item("The mouse sleeps.")};
    items[1].prefix_ids = INTS(-4);
    sl_request request = sl_toys_request(&toys, 1, SL_TRANSLATE, items);
    request.item_count = 3;
    sl_job *job = sl_toys_run(&toys, &request);
    ck_assert_str_eq(sl_job_result(job, 0)->translation.bytes, "Bonjour.");
    ck_assert_int_eq(sl_job_result(job, 1)->error.status, SL_INVALID);
    ck_assert_str_eq(sl_job_result(job, 2)->translation.bytes, "La souris dort.");
    ck_assert_ptr_null(sl_job_result(job, 3));
    sl_job_free(job);
    sl_toys_stop(&toys);
}
END_TEST

START_TEST(limits_hold_over_all_the_items_together) {
    sl_item items[] = {sl_toys_item("Hello. Thank you!"), sl_toys_item("Hello. Thank you!")};
    sl_toys toys = sl_toys_start(1, (sl_limits){0});
    sl_request request = sl_toys_request(&toys, 1, SL_TRANSLATE, items);
    sl_job *job = sl_toys_run(&toys, &request);
    int tokens = 2 * (sentence_of(job)[0].source.count + sentence_of(job)[1].source.count);
    sl_job_free(job);
    sl_toys_stop(&toys);
    for (int over = 0; over < 2; over++) {
        sl_limits cases[] = {{.items = 2 - over}, {.sentences = 4 - over}, {.request_tokens = tokens - over}};
        for (int at = 0; at < 3; at++) {
            toys = sl_toys_start(1, cases[at]);
            request = sl_toys_request(&toys, 1, SL_TRANSLATE, items);
            request.item_count = 2;
            sl_toys_refused(&toys, &request, over ? SL_TOO_LARGE : SL_OK, over ? "limit" : "");
            sl_toys_stop(&toys);
        }
    }
}
END_TEST

static int64_t numbers_in(const sl_tensor *tensors, int count) {
    int64_t total = 0;
    for (const sl_tensor *tensor = tensors; tensor < tensors + count; tensor++) {
        int64_t size = tensor->values != NULL;
        for (int at = 0; at < tensor->rank; at++)
            size *= tensor->shape[at];
        total += size;
    }
    return total;
}

START_TEST(a_reply_may_hold_exactly_its_limit_of_numbers) {
    sl_item item = sl_toys_item(CAR);
    int64_t numbers = 0;
    for (int round = 0; round < 3; round++) {
        sl_toys toys = sl_toys_start(1, (sl_limits){.reply_numbers = numbers - (round == 2)});
        sl_request request = sl_toys_request(&toys, 1, SL_INSPECT, &item);
        request.include = sl_toys_captures(&toys, 1) & ~(SL_INCLUDE(SL_CANDIDATES) | SL_INCLUDE(SL_LENS));
        if (round == 2) {
            sl_toys_refused(&toys, &request, SL_TOO_LARGE, "numbers");
        } else {
            sl_job *job = sl_toys_run(&toys, &request);
            numbers = numbers_in(sentence_of(job)->tensors, SL_CAPTURE_COUNT);
            for (int at = 0; at < sentence_of(job)->best.target.count; at++)
                numbers += numbers_in(sentence_of(job)->steps[at]->tensors, SL_CAPTURE_COUNT);
            sl_job_free(job);
        }
        sl_toys_stop(&toys);
    }
    sl_toys toys = sl_toys_start(1, (sl_limits){.reply_numbers = 50});
    sl_request request = sl_toys_request(&toys, 1, SL_TRANSLATE, &item);
    sl_toys_refused(&toys, &request, SL_TOO_LARGE, "matrix");
    request.matrix = SL_OFF;
    sl_job_free(sl_toys_run(&toys, &request));
    sl_toys_stop(&toys);
}
END_TEST

START_TEST(lengths_count_the_end) {
    sl_toys toys = sl_toys_start(1, (sl_limits){0});
    sl_item item = sl_toys_item(CAR);
    sl_request request = sl_toys_request(&toys, _i, SL_TRANSLATE, &item);
    request.guards = SL_OFF;
    for (int length = 1; length < 40; length += 6) {
        request.min_tokens = request.max_tokens = length;
        sl_job *job = sl_toys_run(&toys, &request);
        ck_assert_int_eq(sentence_of(job)->best.target.count, length);
        ck_assert(length > 7 || sentence_of(job)->best.finish == SL_FINISH_LENGTH);
        sl_job_free(job);
    }
    sl_toys_stop(&toys);
}
END_TEST

/* A forced pass has no beams to confuse, so it shows that the numbers follow the winner. */
START_TEST(a_search_and_its_replay_record_the_same_bits) {
    sl_toys toys = sl_toys_start(2, (sl_limits){0});
    sl_item item = sl_toys_item("A quiet woman parked the blue school outside 7"), replay = item;
    sl_request request = sl_toys_request(&toys, _i, SL_INSPECT, &item);
    request.include = sl_toys_captures(&toys, _i);
    request.guards = SL_OFF;
    request.beam_size = 4;
    request.min_tokens = 40;
    sl_job *searched = sl_toys_run(&toys, &request);
    const sl_side *target = &sentence_of(searched)->best.target;
    replay.target_ids = (sl_ints){target->ids, target->count};
    request.items = &replay;
    sl_job *forced = sl_toys_run(&toys, &request);
    sl_toys_assert_same(searched, forced);
    for (int at = 0; at < target->count; at++) {
        const sl_step *one = sentence_of(searched)->steps[at], *other = sentence_of(forced)->steps[at];
        ck_assert(one->candidate_count == 5 && one->candidates[4].id == other->candidates[4].id);
        ck_assert(at == 0 || strcmp(one->input, target->tokens[at - 1]) == 0);
    }
    sl_job_free(searched);
    sl_job_free(forced);
    sl_toys_stop(&toys);
}
END_TEST

START_TEST(chosen_heads_come_in_the_order_asked) {
    sl_toys toys = sl_toys_start(1, (sl_limits){0});
    sl_item item = sl_toys_item(CAR);
    sl_request request = sl_toys_request(&toys, 0, SL_INSPECT, &item);
    request.include = SL_INCLUDE(SL_ENTROPY);
    sl_job *all = sl_toys_run(&toys, &request);
    request.layers = INTS(-1);
    request.heads = INTS(2, 0);
    sl_job *some = sl_toys_run(&toys, &request);
    ck_assert_int_eq(sentence_of(some)->layers.values[0], 1);
    const float *whole = sentence_of(all)->steps[3]->tensors[SL_ENTROPY].values;
    const float *part = sentence_of(some)->steps[3]->tensors[SL_ENTROPY].values;
    ck_assert(part[0] == whole[4 + 2] && part[1] == whole[4 + 0]);
    sl_job_free(all);
    sl_job_free(some);
    sl_toys_stop(&toys);
}
END_TEST

void sl_test_suite(TCase *tests) {
    sl_toys_add_to(tests);
    tcase_add_test(tests, the_first_model_that_offers_the_direction_answers);
    tcase_add_test(tests, a_bad_value_is_refused_by_name);
    tcase_add_test(tests, a_bad_edit_is_refused_by_place);
    tcase_add_test(tests, an_item_fails_alone);
    tcase_add_test(tests, limits_hold_over_all_the_items_together);
    tcase_add_test(tests, a_reply_may_hold_exactly_its_limit_of_numbers);
    tcase_add_loop_test(tests, lengths_count_the_end, 0, 2);
    tcase_add_loop_test(tests, a_search_and_its_replay_record_the_same_bits, 0, 2);
    tcase_add_test(tests, chosen_heads_come_in_the_order_asked);
}
