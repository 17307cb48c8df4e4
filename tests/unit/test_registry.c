/* Models that load on first use: who waits for room, and what outlives a model that gives way. */
#include "engine/registry/shelf.h"
#include "support/suite.h"
#include "support/toys.h"

START_TEST(a_loaded_model_is_held_back_only_when_that_makes_room) {
    sl_resident residents[2] = {0};
    sl_shelf_entry entries[] = {{.resident = &residents[0], .bytes = 50},
                                {.resident = &residents[1], .bytes = 20}};
    sl_shelf shelf = {.entries = entries, .count = 2, .used = 70, .limit = 80};
    sl_lease document = {.model = 0}, visitor = {.model = 1};
    ck_assert(sl_shelf_grant(&shelf, &document));
    sl_shelf_drain(&shelf, 30);
    ck_assert(!sl_shelf_grant(&shelf, &visitor));
    sl_shelf_drain(&shelf, 31);
    ck_assert(sl_shelf_grant(&shelf, &visitor));
    sl_shelf_release(&shelf, &visitor);
    sl_shelf_release(&shelf, &document);
    ck_assert(!sl_shelf_grant(&shelf, &visitor) && !sl_shelf_grant(&shelf, &document));
}
END_TEST

START_TEST(a_models_id_outlives_its_job_and_its_weights) {
    static const char *const folders[] = {SL_FIXTURES "/toy-firefox-fr-en", SL_FIXTURES "/toy-firefox-en-de"};
    sl_model *models[2];
    sl_engine_options options = {.threads = 1};
    sl_engine *engine;
    sl_error error;
    for (int at = 0; at < 2; at++) {
        ck_assert_int_eq(sl_model_outline(folders[at], NULL, &models[at], &error), SL_OK);
        int64_t bytes = (int64_t)sl_model_describe(models[at])->weight_bytes;
        options.model_memory = bytes > options.model_memory ? bytes : options.model_memory;
    }
    ck_assert_int_eq(sl_engine_create(models, 2, &options, &engine, &error), SL_OK);
    sl_item item = sl_toys_item("La souris dort.");
    sl_request request = {.items = &item, .item_count = 1, .source_lang = "fr", .target_lang = "de"};
    sl_job *job;
    ck_assert_int_eq(sl_engine_run(engine, &request, &job, &error), SL_OK);
    const char *id = sl_job_result(job, 0)->via_model->id;
    sl_job_free(job);
    ck_assert(!sl_engine_describe(engine, 0, &(sl_model_info){0}));
    ck_assert_ptr_eq(id, sl_model_describe(models[0])->id);
    sl_engine_free(engine);
    sl_model_free(models[0]);
    sl_model_free(models[1]);
}
END_TEST

void sl_test_suite(TCase *tests) {
    tcase_add_test(tests, a_loaded_model_is_held_back_only_when_that_makes_room);
    tcase_add_test(tests, a_models_id_outlives_its_job_and_its_weights);
}
