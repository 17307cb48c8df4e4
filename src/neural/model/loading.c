#include "neural/model/loading.h"

#include "base/numbers.h"
#include "base/status.h"
#include "neural/nn/head.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    MOST_PARTS = 8
};

void *sl_load_room(sl_loading *loading, size_t count, size_t size) {
    if (loading->status != SL_OK)
        return NULL;
    void *room = sl_store_alloc(loading->store, count * size);
    if (!room)
        loading->status = sl_no_memory(loading->error);
    return room;
}

/* Tensors of one shape that are read as one. */
typedef struct {
    const sl_weights *weights;
    const sl_stored_tensor *parts[MOST_PARTS];
    int outputs, inputs; /* of each */
} stack;

static sl_status find_parts(const sl_loading *loading, const char *const *names, int parts, stack *found) {
    SL_TRY(loading->status);
    found->weights = loading->weights;
    for (int i = 0; i < parts; i++) {
        found->parts[i] = sl_weights_find(loading->weights, names[i]);
        if (!found->parts[i])
            return sl_fail(loading->error, SL_BAD_MODEL, "the weights lack the tensor %s, which %s calls for",
                           names[i], loading->settings);
    }
    return SL_OK;
}

static sl_status wrong_shape(const sl_loading *loading, const sl_stored_tensor *tensor,
                             const char *expected) {
    sl_error *error = loading->error;
    sl_error_set(error, SL_BAD_MODEL, "the tensor %s has the shape [", tensor->name);
    for (int i = 0; i < tensor->rank; i++)
        sl_error_set(error, SL_BAD_MODEL, "%s%s%" PRId64, error->detail, i ? ", " : "", tensor->shape[i]);
    return sl_fail(error, SL_BAD_MODEL, "%s], but %s calls for %s", error->detail, loading->settings,
                   expected);
}

static sl_status read_finite(const sl_weights *weights, const sl_stored_tensor *tensor, int64_t first,
                             int64_t count, float *out, sl_error *error) {
    SL_TRY(sl_weights_read(weights, tensor, first, count, out, error));
    uint32_t carries = 0; /* an exponent of all ones carries into the sign */
    for (int64_t i = 0; i < count; i++)
        carries |= (sl_float_bits(out[i]) & 0x7f800000) + 0x800000;
    if (carries >> 31)
        return sl_fail(error, SL_BAD_MODEL, "the tensor %s holds a value that is not a finite number",
                       tensor->name);
    return SL_OK;
}

/* As many of `count` rows from `first` as one of the tensors holds. */
typedef struct {
    const sl_stored_tensor *tensor;
    int rows;
    int64_t first, count; /* elements */
} stretch;

static stretch stretch_from(const stack *from, int first, int count) {
    int row = first % from->outputs, rows = SL_MIN(count, from->outputs - row);
    return (stretch){from->parts[first / from->outputs], rows, (int64_t)row * from->inputs,
                     (int64_t)rows * from->inputs};
}

static sl_status read_rows(void *context, int first, int count, float *rows, sl_error *error) {
    const stack *from = context;
    for (int done = 0; done < count;) {
        stretch part = stretch_from(from, first + done, count - done);
        SL_TRY(read_finite(from->weights, part.tensor, part.first, part.count, rows, error));
        done += part.rows;
        rows += part.count;
    }
    return SL_OK;
}

static sl_status read_quantised_rows(void *context, int first, int count, int8_t *rows, float *scales,
                                     sl_error *error) {
    const stack *from = context;
    for (int done = 0; done < count;) {
        stretch part = stretch_from(from, first + done, count - done);
        SL_TRY(sl_weights_read_bytes(from->weights, part.tensor, part.first, part.count, rows, error));
        for (int end = done + part.rows; done < end; done++)
            scales[done] = 1 / part.tensor->divisor;
        rows += part.count;
    }
    return SL_OK;
}

typedef enum {
    PLAIN,
    RECTIFIED,
    HEAD
} matrix_use;

static sl_status load_matrix(const sl_loading *loading, const char *const *names, int parts, stack from,
                             sl_precision precision, matrix_use use, const sl_matrix **matrix) {
    SL_TRY(find_parts(loading, names, parts, &from));
    bool quantised = precision == SL_INT8;
    for (int i = 0; i < parts; i++) {
        const sl_stored_tensor *part = from.parts[i];
        quantised &= part->element == SL_I8;
        if (part->rank != 2 || part->shape[0] != from.outputs || part->shape[1] != from.inputs) {
            char expected[32];
            snprintf(expected, sizeof expected, "[%d, %d]", from.outputs, from.inputs);
            return wrong_shape(loading, part, expected);
        }
    }
    if (loading->rehearsal)
        return SL_OK;
    sl_matrix_source source = {.outputs = parts * from.outputs,
                               .inputs = from.inputs,
                               .precision = precision,
                               .rectified = use == RECTIFIED,
                               .read = read_rows,
                               .read_quantised = quantised ? read_quantised_rows : NULL,
                               .context = &from};
    return (use == HEAD ? sl_head_pack : sl_matrix_pack)(loading->store, &source, matrix, loading->error);
}

const sl_matrix *sl_load_matrix(sl_loading *loading, const char *const *names, int parts, int outputs,
                                int inputs) {
    const sl_matrix *matrix = NULL;
    loading->status = load_matrix(loading, names, parts, (stack){.outputs = outputs, .inputs = inputs},
                                  loading->precision, PLAIN, &matrix);
    return matrix;
}

const sl_matrix *sl_load_rectified(sl_loading *loading, const char *name, int outputs, int inputs) {
    const sl_matrix *matrix = NULL;
    loading->status = load_matrix(loading, &name, 1, (stack){.outputs = outputs, .inputs = inputs},
                                  loading->precision, RECTIFIED, &matrix);
    return matrix;
}

const sl_matrix *sl_load_head(sl_loading *loading, const char *name, int vocabulary, int width) {
    const sl_matrix *matrix = NULL;
    loading->status = load_matrix(loading, &name, 1, (stack){.outputs = vocabulary, .inputs = width},
                                  loading->precision, HEAD, &matrix);
    return matrix;
}

/* A table is rounded only if it came so. */
static bool keeps_precision(const sl_loading *loading, const char *name) {
    const sl_stored_tensor *tensor = sl_weights_find(loading->weights, name);
    return loading->precision == SL_FLOAT32 || (tensor && tensor->element == SL_I8);
}

bool sl_load_head_is_table(const sl_loading *loading, const char *name, int vocabulary, int width) {
    return keeps_precision(loading, name) || sl_head_is_screened(vocabulary, width);
}

const sl_matrix *sl_load_table(sl_loading *loading, const char *name, int rows, int width) {
    const sl_matrix *matrix = NULL;
    sl_precision precision = keeps_precision(loading, name) ? loading->precision : SL_FLOAT32;
    loading->status =
        load_matrix(loading, &name, 1, (stack){.outputs = rows, .inputs = width}, precision, PLAIN, &matrix);
    return matrix;
}

static sl_status load_floats(sl_loading *loading, const char *const *names, int parts, size_t count,
                             float **values) {
    stack from = {0};
    SL_TRY(find_parts(loading, names, parts, &from));
    for (int i = 0; i < parts; i++) {
        if ((size_t)from.parts[i]->count != count) {
            char expected[32];
            snprintf(expected, sizeof expected, "%zu values", count);
            return wrong_shape(loading, from.parts[i], expected);
        }
    }
    *values = sl_load_room(loading, (size_t)parts * count, sizeof(float));
    if (!*values)
        return loading->status;
    for (size_t i = 0; i < (size_t)parts; i++)
        SL_TRY(
            read_finite(from.weights, from.parts[i], 0, (int64_t)count, *values + i * count, loading->error));
    return SL_OK;
}

float *sl_load_floats(sl_loading *loading, const char *const *names, int parts, size_t count) {
    float *values = NULL;
    loading->status = load_floats(loading, names, parts, count, &values);
    return loading->status == SL_OK ? values : NULL;
}
