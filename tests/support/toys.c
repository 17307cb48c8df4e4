#include "support/toys.h"

static sl_model *models[2];

static void load_models(void) {
    sl_error error = {0};
    if (sl_model_load(SL_FIXTURES "/toy-t5", NULL, &models[0], &error) != SL_OK ||
        sl_model_load(SL_FIXTURES "/toy-marian", NULL, &models[1], &error) != SL_OK)
        ck_abort_msg("%s", error.detail);
}

static void free_models(void) {
    sl_model_free(models[0]);
    sl_model_free(models[1]);
}

void sl_toys_add_to(TCase *tests) {
    tcase_add_unchecked_fixture(tests, load_models, free_models);
}

sl_toys sl_toys_start(int threads, sl_limits limits) {
    sl_toys toys = {.models = {models[0], models[1]}};
    sl_error error = {0};
    sl_engine_options options = {.threads = threads, .limits = limits};
    if (sl_engine_create(toys.models, 2, &options, &toys.engine, &error) != SL_OK)
        ck_abort_msg("%s", error.detail);
    return toys;
}

void sl_toys_stop(sl_toys *toys) {
    sl_engine_counters counters = sl_engine_count(toys->engine);
    ck_assert_int_eq(counters.memory_used, 0);
    ck_assert_int_eq(counters.jobs_waiting, 0);
    ck_assert_int_eq(counters.jobs_running, 0);
    ck_assert_int_eq(counters.sequences_running, 0);
    sl_engine_free(toys->engine);
}

sl_request sl_toys_request(const sl_toys *toys, int model, sl_task task, const sl_item *item) {
    return (sl_request){.task = task,
                        .items = item,
                        .item_count = 1,
                        .model = sl_model_describe(toys->models[model])->id,
                        .target_lang = model == 0 ? "fr" : NULL};
}

unsigned sl_toys_captures(const sl_toys *toys, int model) {
    unsigned include = 0;
    for (sl_capture capture = 0; capture < SL_CAPTURE_COUNT; capture++)
        if (sl_model_offers_capture(sl_model_describe(toys->models[model]), capture))
            include |= SL_INCLUDE(capture);
    return include;
}

sl_job *sl_toys_run(const sl_toys *toys, const sl_request *request) {
    sl_job *job;
    sl_error error = {0};
    if (sl_engine_run(toys->engine, request, &job, &error) != SL_OK)
        ck_abort_msg("%s", error.detail);
    if (sl_job_result(job, 0)->error.status != SL_OK)
        ck_abort_msg("%s", sl_job_result(job, 0)->error.detail);
    return job;
}

void sl_toys_refused(const sl_toys *toys, const sl_request *request, sl_status status, const char *words) {
    sl_job *job;
    sl_error error = {0};
    if (sl_engine_run(toys->engine, request, &job, &error) == SL_OK)
        error = sl_job_result(job, 0)->error;
    sl_job_free(job);
    ck_assert_msg(error.status == status && strstr(error.detail, words), "wanted %d \"%s\", got %d \"%s\"",
                  status, words, error.status, error.detail);
}

static bool same_tensors(const sl_tensor *first, const sl_tensor *second, int count) {
    for (; count--; first++, second++) {
        size_t bytes = sizeof(float);
        for (int at = 0; at < first->rank; at++)
            bytes *= (size_t)first->shape[at];
        if (memcmp(first->shape, second->shape, sizeof first->shape) != 0 ||
            !first->values != !second->values ||
            (first->values && memcmp(first->values, second->values, bytes) != 0))
            return false;
    }
    return true;
}

static bool same_sentence(const sl_sentence *first, const sl_sentence *second) {
    const sl_side *one = &first->best.target, *other = &second->best.target;
    const sl_alignment *alignment = first->best.alignment;
    bool same = one->count == other->count &&
                memcmp(one->ids, other->ids, (size_t)one->count * sizeof *one->ids) == 0 &&
                memcmp(one->logprobs, other->logprobs, (size_t)one->count * sizeof *one->logprobs) == 0 &&
                same_tensors(first->tensors, second->tensors, SL_CAPTURE_COUNT) &&
                (!alignment || same_tensors(&alignment->matrix, &second->best.alignment->matrix, 1));
    for (int at = 0; same && first->steps && at < one->count; at++)
        same = first->steps[at]->id == second->steps[at]->id &&
               same_tensors(first->steps[at]->tensors, second->steps[at]->tensors, SL_CANDIDATES);
    return same;
}

void sl_toys_assert_same(const sl_job *first, const sl_job *second) {
    const sl_result *one = sl_job_result(first, 0), *other = sl_job_result(second, 0);
    ck_assert_msg(sl_job_error(second)->status == SL_OK, "%s", sl_job_error(second)->detail);
    ck_assert_msg(other->error.status == SL_OK, "%s", other->error.detail);
    ck_assert_int_eq(one->sentence_count, other->sentence_count);
    for (int at = 0; at < one->sentence_count; at++)
        ck_assert_msg(same_sentence(&one->sentences[at], &other->sentences[at]), "sentence %d differs", at);
}
