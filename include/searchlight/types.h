/* The plain types that every part of Searchlight shares. */
#ifndef SEARCHLIGHT_TYPES_H
#define SEARCHLIGHT_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SL_API __attribute__((visibility("default")))

typedef enum {
    SL_OK,
    SL_INVALID,     /* the request or a setting is malformed */
    SL_NOT_FOUND,   /* no such model */
    SL_TOO_LARGE,   /* past a stated limit */
    SL_BUSY,        /* the queue or the memory budget is full; try again */
    SL_UNAVAILABLE, /* loading or draining */
    SL_TIMEOUT,
    SL_CANCELLED,
    SL_NO_MEMORY,
    SL_BAD_MODEL, /* a model file is missing, cut, inconsistent or unsupported */
    SL_IO,        /* the disk, the network or the system refused */
} sl_status;

/* `detail` is one line of valid UTF-8 that names the field or file, the cause and the way out. */
typedef struct {
    sl_status status;
    char detail[768];
} sl_error;

/* UTF-8 that may hold NUL. `bytes` is NULL for a text that was not given. */
typedef struct {
    const char *bytes;
    size_t length;
} sl_text;

/* [start, end). Both are -1 for a token that the engine added. */
typedef struct {
    int32_t start, end;
} sl_span;
#define SL_NO_SPAN ((sl_span){-1, -1})

/* `values` is NULL for a list that was not given. */
typedef struct {
    const int32_t *values;
    int count;
} sl_ints;

typedef struct {
    const float *values;
    int count;
} sl_floats;

typedef struct {
    const sl_span *values;
    int count;
} sl_span_list;

typedef enum {
    SL_FLOAT32,
    SL_INT8,
    SL_AUTO_PRECISION, /* for loading only: int8 for Firefox's models, else float32 */
} sl_precision;

typedef enum {
    SL_CROSS,
    SL_ENCODER,
    SL_DECODER,
} sl_attention_kind;
#define SL_ATTENTION_KINDS 3

typedef struct {
    float temperature;
    int top_k; /* SL_ALL_TOKENS: no limit */
    float top_p;
} sl_sampling;
#define SL_ALL_TOKENS INT32_MAX
#define SL_MAX_SEED (((uint64_t)1 << 53) - 1) /* so that JSON holds it exactly */

#endif
