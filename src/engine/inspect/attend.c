/* Attention on the caller's own vectors. Everything is checked before any memory is taken. Any thread. */
#include "searchlight/attend.h"

#include "base/status.h"
#include "neural/nn/attention.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    char text[64];
} place;

/* A vector counts as one row. */
static int rows(const sl_tensor *tensor) {
    return tensor->rank == 2 ? tensor->shape[0] : 1;
}

static int columns(const sl_tensor *tensor) {
    return tensor->shape[tensor->rank - 1];
}

static int64_t numbers(const sl_tensor *tensor) {
    return tensor->values ? (int64_t)rows(tensor) * columns(tensor) : 0;
}

static sl_vectors vectors(const sl_tensor *tensor) {
    if (!tensor->values)
        return (sl_vectors){0};
    return (sl_vectors){.base = tensor->values, .stride = columns(tensor), .width = columns(tensor)};
}

/* Whether a number is not finite, and then where the first is. */
static bool find_unbounded(const sl_tensor *tensor, const char *name, place *where) {
    for (int64_t i = 0, count = numbers(tensor); i < count; i++) {
        if (isfinite(tensor->values[i]))
            continue;
        if (tensor->rank == 1)
            snprintf(where->text, sizeof where->text, "%s[%" PRId64 "]", name, i);
        else
            snprintf(where->text, sizeof where->text, "%s[%" PRId64 "][%" PRId64 "]", name,
                     i / columns(tensor), i % columns(tensor));
        return true;
    }
    return false;
}

static sl_status check_tensor(const sl_tensor *tensor, const char *name, int rank, int64_t widest,
                              sl_error *error) {
    if (!tensor->values)
        return SL_OK;
    if (tensor->rank != rank)
        return sl_fail(error, SL_INVALID, "%s must be a list of %s", name,
                       rank == 1 ? "numbers" : "lists of numbers");
    if (rows(tensor) < 1 || columns(tensor) < 1)
        return sl_fail(error, SL_INVALID, "%s%s is empty; give at least one number", name,
                       rank == 2 && rows(tensor) > 0 ? "[0]" : "");
    if (columns(tensor) > widest)
        return sl_fail(error, SL_TOO_LARGE,
                       "%s has a width of %d; the limit is %" PRId64 " (limits.attend_width)", name,
                       columns(tensor), widest);
    place where;
    if (find_unbounded(tensor, name, &where))
        return sl_fail(error, SL_INVALID, "%s is not a finite float32 number", where.text);
    return SL_OK;
}

static sl_status check_tensors(const sl_attend_request *request, int64_t widest, sl_error *error) {
    SL_TRY(check_tensor(&request->query, "query", 1, widest, error));
    SL_TRY(check_tensor(&request->scores, "scores", 1, INT64_MAX, error));
    SL_TRY(check_tensor(&request->keys, "keys", 2, widest, error));
    SL_TRY(check_tensor(&request->values, "values", 2, widest, error));
    SL_TRY(check_tensor(&request->query_projection, "query_projection", 2, widest, error));
    return check_tensor(&request->key_projection, "key_projection", 2, widest, error);
}

static sl_status check_scores_alone(const sl_attend_request *request, sl_error *error) {
    const char *extra = request->query.values              ? "query"
                        : request->keys.values             ? "keys"
                        : request->query_projection.values ? "query_projection"
                        : request->key_projection.values   ? "key_projection"
                        : request->has_scale               ? "scale"
                                                           : NULL;
    if (extra)
        return sl_fail(error, SL_INVALID,
                       "%s is of no use beside scores, which are taken as they are; leave one of them out",
                       extra);
    return SL_OK;
}

static sl_status check_projection(const sl_tensor *projection, const char *name, const sl_tensor *input,
                                  const char *input_name, int64_t widest, sl_error *error) {
    if (!projection->values)
        return SL_OK;
    if (columns(projection) != columns(input))
        return sl_fail(error, SL_INVALID,
                       "%s has rows of %d numbers, but the width of %s is %d; it is [out][in]", name,
                       columns(projection), input_name, columns(input));
    if (rows(projection) > widest)
        return sl_fail(error, SL_TOO_LARGE,
                       "%s projects to a width of %d; the limit is %" PRId64 " (limits.attend_width)", name,
                       rows(projection), widest);
    return SL_OK;
}

static int projected_width(const sl_tensor *input, const sl_tensor *projection) {
    return projection->values ? rows(projection) : columns(input);
}

static sl_status check_query_and_keys(const sl_attend_request *request, int64_t widest, sl_error *error) {
    const sl_tensor *query = &request->query, *keys = &request->keys;
    if (!query->values || !keys->values)
        return sl_fail(error, SL_INVALID, "%s is missing; give query and keys, or scores",
                       query->values ? "keys" : "query");
    SL_TRY(check_projection(&request->query_projection, "query_projection", query, "query", widest, error));
    SL_TRY(check_projection(&request->key_projection, "key_projection", keys, "keys", widest, error));
    int query_width = projected_width(query, &request->query_projection);
    int key_width = projected_width(keys, &request->key_projection);
    if (query_width != key_width)
        return sl_fail(error, SL_INVALID,
                       "query has %d numbers%s, but each of keys has %d%s; they must match", query_width,
                       request->query_projection.values ? " after query_projection" : "", key_width,
                       request->key_projection.values ? " after key_projection" : "");
    if (request->has_scale && !isfinite(request->scale))
        return sl_fail(error, SL_INVALID, "scale is not a finite float32 number");
    return SL_OK;
}

static int key_count(const sl_attend_request *request) {
    return request->scores.values ? columns(&request->scores) : rows(&request->keys);
}

static const sl_tensor *values_of(const sl_attend_request *request) {
    return request->values.values ? &request->values : &request->keys;
}

static bool is_projected(const sl_attend_request *request) {
    return request->query_projection.values || request->key_projection.values;
}

static sl_status check_cost(const sl_attend_request *request, const sl_limits *limits, sl_error *error) {
    double count = key_count(request);
    double width = request->scores.values ? 0 : projected_width(&request->keys, &request->key_projection);
    double operations = (double)numbers(&request->query_projection) + (double)numbers(values_of(request)) +
                        count * ((double)numbers(&request->key_projection) + width);
    if (operations > (double)limits->attend_operations)
        return sl_fail(error, SL_TOO_LARGE,
                       "the request needs %.0f multiply-adds; the limit is %" PRId64
                       " (limits.attend_operations)",
                       operations, limits->attend_operations);
    double reply =
        2 * count + vectors(values_of(request)).width + (is_projected(request) ? (count + 1) * width : 0);
    if (reply > (double)limits->reply_numbers)
        return sl_fail(error, SL_TOO_LARGE,
                       "the reply would hold %.0f numbers; the limit is %" PRId64 " (limits.reply_numbers)",
                       reply, limits->reply_numbers);
    return SL_OK;
}

static sl_status check(const sl_attend_request *request, const sl_limits *limits, sl_error *error) {
    SL_TRY(check_tensors(request, limits->attend_width, error));
    SL_TRY(request->scores.values ? check_scores_alone(request, error)
                                  : check_query_and_keys(request, limits->attend_width, error));
    if (request->values.values && rows(&request->values) != key_count(request))
        return sl_fail(error, SL_INVALID, "values has %d vectors, but there are %d %s; give one for each",
                       rows(&request->values), key_count(request),
                       request->scores.values ? "scores" : "keys");
    return check_cost(request, limits, error);
}

static sl_status allocate(sl_tensor *tensor, int rank, int count, int width, sl_error *error) {
    *tensor = rank == 1 ? (sl_tensor){.rank = 1, .shape = {width}}
                        : (sl_tensor){.rank = 2, .shape = {count, width}};
    tensor->values = malloc((size_t)count * width * sizeof(float));
    return tensor->values ? SL_OK : sl_no_memory(error);
}

static sl_status check_overflow(const sl_tensor *tensor, const char *name, const char *cure,
                                sl_error *error) {
    place where;
    if (find_unbounded(tensor, name, &where))
        return sl_fail(error, SL_INVALID, "%s overflows float32; use smaller numbers in %s", where.text,
                       cure);
    return SL_OK;
}

/* Without a projection, a copy. */
static sl_status project(const sl_tensor *input, const sl_tensor *projection, sl_tensor *out,
                         sl_error *error) {
    int width = projected_width(input, projection);
    SL_TRY(allocate(out, input->rank, rows(input), width, error));
    sl_vectors inputs = vectors(input), directions = vectors(projection);
    for (int i = 0; i < rows(input); i++) {
        float *row = out->values + (size_t)i * width;
        if (projection->values)
            sl_kernels_get()->score(sl_vector_at(&inputs, i), &directions, width, 1, row);
        else
            memcpy(row, sl_vector_at(&inputs, i), width * sizeof(float));
    }
    return SL_OK;
}

static sl_status project_both(const sl_attend_request *request, sl_attend_result *result, sl_error *error) {
    SL_TRY(project(&request->query, &request->query_projection, &result->query, error));
    SL_TRY(check_overflow(&result->query, "the projected query", "query or query_projection", error));
    SL_TRY(project(&request->keys, &request->key_projection, &result->keys, error));
    return check_overflow(&result->keys, "the projected keys", "keys or key_projection", error);
}

static sl_attention describe(const sl_attend_request *request, const sl_attend_result *result) {
    sl_attention attention = {.query = is_projected(request) ? result->query.values : request->query.values,
                              .keys = vectors(is_projected(request) ? &result->keys : &request->keys),
                              .values = vectors(values_of(request)),
                              .count = key_count(request),
                              .scale = 1,
                              .scores = request->scores.values};
    if (!attention.scores)
        attention.scale = request->has_scale ? request->scale : (float)(1 / sqrt(attention.keys.width));
    return attention;
}

static sl_status compute(const sl_attend_request *request, sl_attend_result *result, sl_error *error) {
    if (is_projected(request))
        SL_TRY(project_both(request, result, error));
    sl_attention attention = describe(request, result);
    SL_TRY(allocate(&result->scores, 1, 1, attention.count, error));
    SL_TRY(allocate(&result->weights, 1, 1, attention.count, error));
    if (attention.values.width)
        SL_TRY(allocate(&result->context, 1, 1, attention.values.width, error));
    sl_attention_run(&attention, &(sl_attended){.weights = result->weights.values,
                                                .scores = result->scores.values,
                                                .context = result->context.values});
    SL_TRY(check_overflow(&result->scores, "scores", "query, keys or scale", error));
    SL_TRY(check_overflow(&result->context, "context", "values", error));
    result->entropy = sl_entropy(result->weights.values, attention.count);
    result->scale = attention.scale;
    return SL_OK;
}

sl_status sl_attend(const sl_attend_request *request, const sl_limits *limits, sl_attend_result *result,
                    sl_error *error) {
    *result = (sl_attend_result){0};
    SL_TRY(check(request, limits, error));
    sl_status status = compute(request, result, error);
    if (status != SL_OK)
        sl_attend_result_free(result);
    return status;
}

void sl_attend_result_free(sl_attend_result *result) {
    if (!result)
        return;
    free(result->query.values);
    free(result->keys.values);
    free(result->scores.values);
    free(result->weights.values);
    free(result->context.values);
    *result = (sl_attend_result){0};
}
