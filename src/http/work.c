#include "http/work.h"

#include "base/numbers.h"
#include "base/status.h"
#include "http/objects.h"
#include "http/safetensors.h"
#include "http/svg.h"
#include "http/tree.h"

#include <inttypes.h>

void sl_work_open(sl_work *work, sl_engine *engine, const sl_limits *limits, sl_route route, sl_media media) {
    *work = (sl_work){.limits = limits,
                      .call = {.route = route, .media = media},
                      .body.ceiling = (size_t)limits->body_bytes,
                      .buffers = {.engine = engine, .beside = &work->parsed},
                      .parsed = {.engine = engine, .beside = &work->buffers},
                      .state = SL_WRITER_WAITING};
    sl_account_hold(&work->buffers, SL_WORK_ALLOWANCE, &work->error);
}

void sl_work_check_length(sl_work *work, uint64_t body_bytes) {
    if (body_bytes > (uint64_t)work->limits->body_bytes)
        sl_error_set(&work->error, SL_TOO_LARGE,
                     "the body is larger than the limit of %" PRId64
                     " bytes; send it in parts, or raise --max-body-bytes",
                     work->limits->body_bytes);
}

void sl_work_receive(sl_work *work, const char *bytes, size_t length) {
    size_t total = work->body.length + length;
    sl_work_check_length(work, total);
    if (work->error.status != SL_OK ||
        sl_account_hold(&work->buffers, SL_MAX(total, (size_t)SL_WORK_ALLOWANCE), &work->error) != SL_OK)
        return;
    if (!sl_buffer_append(&work->body, bytes, length))
        (void)sl_no_memory(&work->error);
}

void sl_work_drop_body(sl_work *work) {
    sl_buffer_free(&work->body);
    sl_account_hold(&work->buffers, SL_MIN(work->buffers.held, (size_t)SL_WORK_ALLOWANCE), &work->error);
}

static sl_status parse(sl_work *work) {
    json_t *root = NULL;
    SL_TRY(sl_tree_parse((sl_text){work->body.bytes, work->body.length}, "the body", work->limits->tree_bytes,
                         &work->arena, &work->parsed, &root, &work->error));
    SL_TRY(sl_parse_call(root, work->limits, &work->arena, &work->call, &work->error));
    return sl_account_hold(&work->parsed, work->arena.bytes, &work->error);
}

/* The projected keys are the one part of the result that can be larger than the request. */
static size_t attend_bytes(const sl_attend_request *request, const sl_limits *limits) {
    int64_t keys = (int64_t)request->keys.shape[0] * request->key_projection.shape[0];
    return (size_t)SL_MIN(keys, limits->reply_numbers) * sizeof(float);
}

static sl_status attend(sl_work *work) {
    size_t bytes = work->arena.bytes + attend_bytes(&work->call.attend, work->limits);
    SL_TRY(sl_account_hold(&work->parsed, bytes, &work->error));
    SL_TRY(sl_attend(&work->call.attend, work->limits, &work->attended, &work->error));
    sl_draft_attend(&work->writer.draft, &work->attended);
    sl_draft_between(&work->writer.draft, "\n");
    sl_work_write(work);
    return work->error.status;
}

static sl_status job_failure(sl_work *work) {
    const sl_error *failure = sl_job_error(work->job);
    if (failure->status == SL_OK && !work->call.many)
        failure = &sl_job_result(work->job, 0)->error;
    if (failure->status != SL_OK)
        work->error = *failure;
    return failure->status;
}

static sl_status start(sl_work *work, sl_job_callback *callback, void *user) {
    work->writer = (sl_writer){.call = &work->call, .draft.decimals = work->call.decimals};
    if (work->call.route == SL_ROUTE_ATTEND)
        return attend(work);
    work->call.request.reserved = work->buffers.held + work->parsed.held;
    SL_TRY(sl_engine_submit(work->buffers.engine, &work->call.request, callback, user, &work->job,
                            &work->error));
    work->writer.job = work->job;
    work->model = sl_job_model(work->job)->id;
    /* A stream that has failed before it began gets a status, not an event. */
    return work->call.request.stream && sl_job_progress(work->job).done ? job_failure(work) : SL_OK;
}

void sl_work_start(sl_work *work, sl_job_callback *callback, void *user) {
    sl_status status = parse(work);
    sl_work_drop_body(work);
    work->error.status = status == SL_OK ? start(work, callback, user) : status;
}

/* All but the chunk. */
static void release_results(sl_work *work) {
    if (work->job)
        sl_job_free(work->job);
    work->job = work->writer.job = NULL;
    sl_attend_result_free(&work->attended);
    work->attended = (sl_attend_result){0};
    sl_draft_free(&work->writer.draft);
    sl_arena_free(&work->arena);
    sl_account_close(&work->parsed);
}

/* A picture is made in one go, and then takes the place of the result in the budget. */
static sl_status write_picture(sl_work *work) {
    const sl_model_info *model = sl_job_model(work->job);
    if (!model->has_attention)
        return sl_fail(&work->error, SL_INVALID, "%s has no attention to draw; choose another `model`",
                       model->id);
    const sl_result *result = sl_job_result(work->job, 0);
    SL_TRY(sl_svg_measure(result->sentences, result->sentence_count, work->limits->picture_cells,
                          &work->chunk.ceiling, &work->error));
    SL_TRY(sl_account_hold(&work->buffers, work->chunk.ceiling + 1, &work->error));
    SL_TRY(sl_svg_write(result->sentences, result->sentence_count, &work->chunk, &work->error));
    work->state = SL_WRITER_DONE;
    release_results(work);
    return SL_OK;
}

/* It states its own length first, so it cannot go in parts. */
static sl_status write_tensor_header(sl_work *work) {
    sl_buffer json = {0};
    sl_writer_fill(&work->writer, &json, SIZE_MAX);
    work->chunk.failed = json.failed;
    if (!json.failed)
        sl_safetensors_write_header(sl_job_result(work->job, 0)->sentences,
                                    (sl_text){json.bytes, json.length - 1}, &work->chunk);
    sl_buffer_free(&json);
    return sl_account_hold(&work->buffers, SL_MAX(work->chunk.capacity, (size_t)SL_WORK_ALLOWANCE),
                           &work->error);
}

static sl_writer_state fill(sl_work *work) {
    sl_buffer *chunk = &work->chunk;
    if (work->call.media != SL_MEDIA_SAFETENSORS)
        return sl_writer_fill(&work->writer, chunk, chunk->ceiling - SL_DRAFT_OVERSHOOT);
    bool ended = sl_safetensors_write_data(sl_job_result(work->job, 0)->sentences, &work->tensor_bytes,
                                           chunk->ceiling - chunk->length, chunk);
    return ended ? SL_WRITER_DONE : SL_WRITER_FULL;
}

/* A full budget makes the chunks smaller; it never costs a reply that has been computed. */
static sl_status write_chunk(sl_work *work) {
    sl_error ignored;
    sl_account_hold(&work->buffers, SL_MAX(work->chunk.capacity, (size_t)SL_WORK_CHUNK), &ignored);
    work->chunk.ceiling = work->buffers.held - 1;
    work->state = fill(work);
    sl_account_hold(&work->buffers, SL_MAX(work->chunk.capacity, (size_t)SL_WORK_ALLOWANCE), &ignored);
    if (work->chunk.failed)
        return sl_no_memory(&work->error);
    if (work->state == SL_WRITER_DONE && (!work->job || work->job_done))
        release_results(work);
    return SL_OK;
}

static sl_status write_next(sl_work *work) {
    sl_media media = work->call.media;
    if (work->job && media != SL_MEDIA_EVENTS) {
        SL_TRY(job_failure(work));
        work->buffers.result = sl_job_memory(work->job);
    }
    work->chunk.length = 0;
    if (media == SL_MEDIA_SAFETENSORS && work->state == SL_WRITER_WAITING)
        SL_TRY(write_tensor_header(work));
    return media == SL_MEDIA_SVG ? write_picture(work) : write_chunk(work);
}

void sl_work_write(sl_work *work) {
    work->error.status = write_next(work);
}

void sl_work_close(sl_work *work) {
    release_results(work);
    sl_buffer_free(&work->body);
    sl_buffer_free(&work->chunk);
    sl_account_close(&work->buffers);
}
