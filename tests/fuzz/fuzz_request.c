/* A request from its bytes to its reply, on a toy model. The first byte picks the route and the
 * forms: `a` is the first route, `A` asks it for a picture, `!` for tensors, and 1 sends a multipart form.
 * Any JSON that comes out must parse, and every byte of the budget must come back. */
#include "base/numbers.h"
#include "server/api/answer.h"
#include "server/api/request/tree.h"

#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>

static sl_engine *engine;
static sl_limits limits;
static sl_service service = {.model_count = 1, .limits = &limits};
static sl_arena arena;
static sem_t finished;

static void require(bool holds, const char *message) {
    if (holds)
        return;
    fprintf(stderr, "%s\n", message);
    abort();
}

static void set_up(void) {
    static sl_model *model;
    sl_error error = {0};
    sl_tree_setup();
    sem_init(&finished, 0, 0);
    limits = SL_DEFAULT_LIMITS;
    limits.memory = 64 << 20;
    limits.items = limits.sentences = limits.beam = 3;
    limits.sequence_tokens = 24;
    limits.tree_bytes = 64 << 10;
    require(sl_model_load(SL_FIXTURES "/toy-marian", NULL, &model, &error) == SL_OK, error.detail);
    sl_engine_options options = {.threads = 1, .limits = limits};
    require(sl_engine_create(&model, 1, &options, &engine, &error) == SL_OK, error.detail);
    service.engine = engine;
    require(sl_served_languages_find(engine, 1, &arena, &service.languages), "out of memory");
}

static void on_job(void *user, sl_job *job, bool done) {
    (void)user;
    (void)job;
    if (done)
        sem_post(&finished);
}

static void check_reply(sl_answer *answer) {
    sl_buffer reply = {0};
    while (answer->error.status == SL_OK) {
        sl_buffer_append(&reply, answer->chunk.bytes, answer->chunk.length);
        if (answer->state == SL_WRITER_DONE)
            break;
        sl_answer_write(answer);
    }
    if (answer->error.status != SL_OK) {
        require(answer->error.detail[0], "an error has no detail");
    } else if (answer->call.media == SL_MEDIA_JSON) {
        json_error_t fault;
        json_t *parsed =
            json_loadb(reply.bytes, reply.length, JSON_ALLOW_NUL | JSON_REJECT_DUPLICATES, &fault);
        require(parsed, fault.text);
        json_decref(parsed);
    }
    sl_buffer_free(&reply);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const paths[] = {"/v1/translate", "/v1/align",  "/v1/attention", "/v1/context",
                                        "/v1/tokenize",  "/v1/attend", "/translate",    "/detect",
                                        "/v1/explain",   "/v1/heads"};
    static const sl_media forms[] = {SL_MEDIA_JSON, SL_MEDIA_SAFETENSORS, SL_MEDIA_SVG, SL_MEDIA_JSON};
    if (!engine)
        set_up();
    if (!size)
        return 0;
    const sl_asset *asset;
    sl_route route = sl_route_find(paths[(data[0] + 31) % 32 % SL_COUNT(paths)], &asset);
    require(sl_route_computes(route), "there is no such route");
    sl_answer answer;
    sl_answer_open(&answer, &service, route, forms[data[0] / 32 % 4]);
    if (sl_routes[route].form_fields)
        sl_answer_set_type(&answer, data[0] < 32 ? "multipart/form-data; boundary=\"b\"" : NULL);
    sl_answer_receive(&answer, (const char *)data + 1, size - 1);
    if (answer.error.status == SL_OK)
        sl_answer_start(&answer, on_job, NULL);
    while (answer.job && !answer.job_done)
        answer.job_done = sem_wait(&finished) == 0;
    if (answer.job && answer.call.media == SL_MEDIA_EVENTS)
        sl_answer_begin_stream(&answer);
    check_reply(&answer);
    sl_answer_close(&answer);
    require(sl_engine_count(engine).memory_used == 0, "memory is still counted after the request");
    return 0;
}
