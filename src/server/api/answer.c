#include "server/api/answer.h"

#include "base/numbers.h"
#include "base/status.h"
#include "server/api/reply/svg.h"
#include "server/api/request/tree.h"

#include <inttypes.h>

void sl_answer_open(sl_answer *answer, const sl_service *service, sl_route route, sl_media media) {
    const sl_limits *limits = service->limits;
    sl_engine *engine = service->engine;
    *answer = (sl_answer){.limits = limits,
                          .call = {.route = route,
                                   .route_name = sl_route_name,
                                   .service = service,
                                   .limits = limits,
                                   .media = media,
                                   .request.task = sl_routes[route].task,
                                   .decimals = SL_EXACT},
                          .form.names = sl_routes[route].form_fields,
                          .body.ceiling = (size_t)limits->body_bytes,
                          .buffers = {.engine = engine, .beside = &answer->parsed},
                          .parsed = {.engine = engine, .beside = &answer->buffers},
                          .state = SL_WRITER_WAITING};
    sl_account_hold(&answer->buffers, SL_ANSWER_ALLOWANCE, &answer->error);
}

void sl_answer_set_type(sl_answer *answer, const char *type) {
    if (!(answer->type = sl_arena_printf(&answer->arena, "%s", type ? type : "")))
        (void)sl_no_memory(&answer->error);
}

void sl_answer_add_argument(sl_answer *answer, sl_text name, sl_text value) {
    if (!sl_form_add(&answer->form, name, value, &answer->arena))
        (void)sl_no_memory(&answer->error);
}

int sl_answer_status(const sl_answer *answer) {
    return answer->has_wrong_key ? 403
                                 : sl_routes[answer->call.route].write_error->status(answer->error.status);
}

void sl_answer_check_length(sl_answer *answer, uint64_t body_bytes) {
    if (body_bytes > (uint64_t)answer->limits->body_bytes)
        sl_error_set(&answer->error, SL_TOO_LARGE,
                     "the body is larger than the limit of %" PRId64
                     " bytes; send it in parts, or raise --max-body-bytes",
                     answer->limits->body_bytes);
}

void sl_answer_receive(sl_answer *answer, const char *bytes, size_t length) {
    size_t total = answer->body.length + length;
    sl_answer_check_length(answer, total);
    if (answer->error.status != SL_OK ||
        sl_account_hold(&answer->buffers, SL_MAX(total, (size_t)SL_ANSWER_ALLOWANCE), &answer->error) !=
            SL_OK)
        return;
    if (!sl_buffer_append(&answer->body, bytes, length))
        (void)sl_no_memory(&answer->error);
}

void sl_answer_drop_body(sl_answer *answer) {
    sl_buffer_free(&answer->body);
    sl_account_hold(&answer->buffers, SL_MIN(answer->buffers.held, (size_t)SL_ANSWER_ALLOWANCE),
                    &answer->error);
}

static sl_status check_media(const sl_call *call, sl_error *error) {
    if (call->media == SL_MEDIA_JSON || sl_routes[call->route].media & 1u << call->media)
        return SL_OK;
    return sl_fail(error, SL_INVALID, "%s cannot give %s; leave out the Accept header, or call /v1/attention",
                   sl_route_name(call->route), sl_media_type(call->media));
}

/* No form begins with a brace, and curl calls any body a form. */
static bool is_json(const sl_answer *answer) {
    return !answer->type || sl_is_json_type(answer->type) ||
           (answer->body.length && *answer->body.bytes == '{');
}

static sl_status read_tree(sl_answer *answer, json_t **root) {
    sl_buffer *body = &answer->body;
    int64_t most = answer->limits->tree_bytes;
    if (is_json(answer))
        return sl_tree_parse((sl_text){body->bytes, body->length}, "the body", most, &answer->arena,
                             &answer->parsed, root, &answer->error);
    SL_TRY(sl_form_read(&answer->form, answer->type, body->bytes, body->length, &answer->error));
    return sl_tree_of_form(&answer->form, most, &answer->arena, &answer->parsed, root, &answer->error);
}

static sl_status check_key_field(sl_answer *answer, const sl_place *body) {
    const char *api_key = answer->call.service->api_key;
    sl_place place = sl_member(body, "api_key");
    sl_text given = {0};
    if (!json_is_object(body->value))
        return sl_wrong_type(body, "a JSON object");
    if (!api_key)
        return SL_OK;
    SL_TRY(sl_read_text(&place, &given));
    if (!given.length)
        return sl_refuse(&place, "is missing; this route takes the API key in that field");
    answer->has_wrong_key = !sl_is_api_key(api_key, given);
    return answer->has_wrong_key ? sl_refuse(&place, "is wrong; ask the daemon's operator") : SL_OK;
}

static sl_status parse(sl_answer *answer) {
    json_t *root = NULL;
    SL_TRY(read_tree(answer, &root));
    const sl_place body = {.value = root, .arena = &answer->arena, .error = &answer->error};
    if (sl_routes[answer->call.route].key == SL_KEY_FIELD)
        SL_TRY(check_key_field(answer, &body));
    SL_TRY(check_media(&answer->call, &answer->error));
    SL_TRY(sl_routes[answer->call.route].parse(&body, &answer->call));
    return sl_account_hold(&answer->parsed, answer->arena.bytes, &answer->error);
}

/* The projected keys are the one part of the result that can be larger than the request. */
static size_t attend_bytes(const sl_attend_request *request, const sl_limits *limits) {
    int64_t keys = (int64_t)request->keys.shape[0] * request->key_projection.shape[0];
    return (size_t)SL_MIN(keys, limits->reply_numbers) * sizeof(float);
}

static sl_status attend(sl_answer *answer) {
    size_t bytes = answer->arena.bytes + attend_bytes(&answer->call.attend, answer->limits);
    SL_TRY(sl_account_hold(&answer->parsed, bytes, &answer->error));
    SL_TRY(sl_attend(&answer->call.attend, answer->limits, &answer->attended, &answer->error));
    answer->writer.attended = &answer->attended;
    return SL_OK;
}

void sl_answer_note_model(sl_answer *answer) {
    if (!answer->job || answer->model)
        return;
    sl_progress progress = sl_job_progress(answer->job);
    const sl_model_info *model = progress.accepted || progress.done ? sl_job_model(answer->job) : NULL;
    answer->model = model ? model->id : NULL;
}

static sl_status first_item_failure(sl_answer *answer) {
    for (int item = 0; item < answer->call.request.item_count; item++) {
        const sl_error *failure = &sl_job_result(answer->job, item)->error;
        if (failure->status != SL_OK)
            return sl_fail(&answer->error, failure->status, "`q[%d]`: %s", item, failure->detail);
    }
    return SL_OK;
}

static sl_status job_failure(sl_answer *answer) {
    sl_answer_note_model(answer);
    const sl_error *failure = sl_job_error(answer->job);
    if (failure->status == SL_OK && answer->call.many && answer->call.fails_whole)
        return first_item_failure(answer);
    if (failure->status == SL_OK && !answer->call.many)
        failure = &sl_job_result(answer->job, 0)->error;
    if (failure->status != SL_OK)
        answer->error = *failure;
    return failure->status;
}

static sl_status start(sl_answer *answer, sl_job_callback *callback, void *user) {
    answer->writer = (sl_writer){.call = &answer->call,
                                 .write = sl_routes[answer->call.route].write,
                                 .draft.decimals = answer->call.decimals};
    if (answer->call.route == SL_ROUTE_ATTEND)
        SL_TRY(attend(answer));
    if (sl_routes[answer->call.route].without_model) {
        sl_answer_write(answer);
        return answer->error.status;
    }
    answer->call.request.reserved = answer->buffers.held + answer->parsed.held;
    SL_TRY(sl_engine_start(answer->buffers.engine, &answer->call.request, callback, user, &answer->job,
                           &answer->error));
    answer->writer.job = answer->job;
    return SL_OK;
}

void sl_answer_start(sl_answer *answer, sl_job_callback *callback, void *user) {
    sl_status status = parse(answer);
    sl_answer_drop_body(answer);
    answer->error.status = status == SL_OK ? start(answer, callback, user) : status;
}

void sl_answer_begin_stream(sl_answer *answer) {
    if (!sl_job_progress(answer->job).accepted)
        (void)job_failure(answer);
}

/* All but the chunk. */
static void release_results(sl_answer *answer) {
    sl_answer_note_model(answer);
    if (answer->job)
        sl_job_free(answer->job);
    answer->job = answer->writer.job = NULL;
    sl_attend_result_free(&answer->attended);
    answer->attended = (sl_attend_result){0};
    sl_draft_free(&answer->writer.draft);
    sl_arena_free(&answer->arena);
    sl_account_close(&answer->parsed);
}

/* A picture is made in one go, and then takes the place of the result in the budget. */
static sl_status write_picture(sl_answer *answer) {
    const sl_model_info *model = sl_job_model(answer->job);
    if (!model)
        return sl_fail(&answer->error, SL_INVALID,
                       "`text` is in the target language already, so there is nothing to draw");
    if (!model->has_attention && answer->call.request.task != SL_EXPLAIN)
        return sl_fail(&answer->error, SL_INVALID, "%s has no attention to draw; choose another `model`",
                       model->id);
    const sl_result *result = sl_job_result(answer->job, 0);
    SL_TRY(sl_svg_measure(result->sentences, result->sentence_count, answer->limits->picture_cells,
                          &answer->chunk.ceiling, &answer->error));
    SL_TRY(sl_account_hold(&answer->buffers, answer->chunk.ceiling + 1, &answer->error));
    SL_TRY(sl_svg_write(result->sentences, result->sentence_count, &answer->chunk, &answer->error));
    answer->state = SL_WRITER_DONE;
    release_results(answer);
    return SL_OK;
}

/* It states its own length first, so it cannot go in parts. */
static sl_status write_tensor_header(sl_answer *answer) {
    sl_buffer json = {0};
    sl_writer_fill(&answer->writer, &json, SIZE_MAX);
    answer->chunk.failed = json.failed;
    answer->tensors = (sl_tensor_file){
        .job = answer->job, .item_count = answer->call.request.item_count, .numbered = answer->call.many};
    if (!json.failed)
        sl_safetensors_write_header(&answer->tensors, (sl_text){json.bytes, json.length - 1}, &answer->chunk);
    sl_buffer_free(&json);
    return sl_account_hold(&answer->buffers, SL_MAX(answer->chunk.capacity, (size_t)SL_ANSWER_ALLOWANCE),
                           &answer->error);
}

static sl_writer_state fill(sl_answer *answer) {
    sl_buffer *chunk = &answer->chunk;
    if (answer->call.media != SL_MEDIA_SAFETENSORS)
        return sl_writer_fill(&answer->writer, chunk, chunk->ceiling - SL_DRAFT_OVERSHOOT);
    bool ended = sl_safetensors_write_data(&answer->tensors, chunk->ceiling - chunk->length, chunk);
    return ended ? SL_WRITER_DONE : SL_WRITER_FULL;
}

/* A full budget makes the chunks smaller; it never costs a reply that has been computed. */
static sl_status write_chunk(sl_answer *answer) {
    sl_error ignored;
    sl_account_hold(&answer->buffers, SL_MAX(answer->chunk.capacity, (size_t)SL_ANSWER_CHUNK), &ignored);
    answer->chunk.ceiling = answer->buffers.held - 1;
    answer->state = fill(answer);
    sl_account_hold(&answer->buffers, SL_MAX(answer->chunk.capacity, (size_t)SL_ANSWER_ALLOWANCE), &ignored);
    if (answer->chunk.failed)
        return sl_no_memory(&answer->error);
    if (answer->state == SL_WRITER_DONE && (!answer->job || answer->job_done))
        release_results(answer);
    return SL_OK;
}

static sl_status write_next(sl_answer *answer) {
    sl_media media = answer->call.media;
    if (answer->job && media != SL_MEDIA_EVENTS) {
        SL_TRY(job_failure(answer));
        answer->buffers.result = sl_job_memory(answer->job);
    }
    answer->chunk.length = 0;
    if (media == SL_MEDIA_SAFETENSORS && answer->state == SL_WRITER_WAITING)
        SL_TRY(write_tensor_header(answer));
    return media == SL_MEDIA_SVG ? write_picture(answer) : write_chunk(answer);
}

void sl_answer_write(sl_answer *answer) {
    answer->error.status = write_next(answer);
}

void sl_answer_close(sl_answer *answer) {
    release_results(answer);
    sl_buffer_free(&answer->body);
    sl_buffer_free(&answer->chunk);
    sl_account_close(&answer->buffers);
}
