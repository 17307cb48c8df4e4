#include "neural/checkpoint/survey.h"

#include "base/numbers.h"
#include "base/status.h"
#include "neural/nn/head.h"

#include <limits.h>
#include <nettle/base16.h>
#include <nettle/sha2.h>
#include <stdlib.h>

enum {
    PLACES = 4,
    VALUES_AT_A_PLACE = 16,
};

typedef struct {
    uint8_t digest[SHA256_DIGEST_SIZE];
    bool counted;   /* in the fingerprint */
    bool embedding; /* which may be stored under several names */
    int64_t bytes;
    int64_t spared; /* of those, if it is the only embedding and so the head too */
} sample;

static bool is_named(const sl_stored_tensor *tensor, const char *const *parts) {
    while (*parts && !strstr(tensor->name, *parts))
        parts++;
    return *parts != NULL;
}

/* Tensors that one export of a model holds and another leaves out. */
static const char *const optional[] = {"embed_positions", "final_logits_bias", ".version",
                                       "EncDecAttention.relative_attention_bias", NULL};
static const char *const embeddings[] = {"shared.", "embed_tokens.", "lm_head.", NULL};

static int64_t packed_bytes(const sl_stored_tensor *tensor, bool fits_16_bits, sl_precision precision) {
    if (tensor->rank < 2)
        return 4 * tensor->count;
    int64_t exact = fits_16_bits ? 2 : 4;
    if (precision == SL_FLOAT32)
        return (exact + is_named(tensor, embeddings)) * tensor->count; /* a head has its screen */
    return (is_named(tensor, embeddings) ? exact + 1 : 1) * tensor->count;
}

static bool is_screened(const sl_stored_tensor *tensor) {
    return tensor->rank == 2 && tensor->shape[0] <= INT_MAX && tensor->shape[1] <= INT_MAX &&
           sl_head_is_screened((int)tensor->shape[0], (int)tensor->shape[1]);
}

static sl_status take_sample(const sl_weights *weights, const sl_stored_tensor *tensor,
                             sl_precision precision, sample *out, sl_error *error) {
    float values[PLACES * VALUES_AT_A_PLACE];
    int64_t run = SL_MIN(tensor->count, VALUES_AT_A_PLACE);
    for (int place = 0; place < PLACES; place++)
        SL_TRY(sl_weights_read(weights, tensor, (tensor->count - run) * (place + 1) / (PLACES + 1), run,
                               values + place * run, error));
    uint32_t bits = 0;
    for (int i = 0; i < PLACES * run; i++)
        bits |= sl_float_bits(values[i]);
    struct sha256_ctx hash;
    sha256_init(&hash);
    sha256_update(&hash, (size_t)tensor->rank * sizeof *tensor->shape, (const uint8_t *)tensor->shape);
    sha256_update(&hash, (size_t)(PLACES * run) * sizeof *values, (const uint8_t *)values);
    sha256_digest(&hash, sizeof out->digest, out->digest);
    out->counted = !is_named(tensor, optional);
    out->embedding = is_named(tensor, embeddings);
    out->bytes = packed_bytes(tensor, (bits & 0x1fff) == 0, precision); /* float16 has 13 bits fewer */
    if (precision == SL_INT8 &&
        is_screened(tensor)) /* a byte a weight, a quarter for its sketch, and tables */
        out->spared = out->bytes - tensor->count * 21 / 16;
    return SL_OK;
}

static int by_digest(const void *left, const void *right) {
    return memcmp(left, right, SHA256_DIGEST_SIZE);
}

static void sum_up(sample *samples, int count, sl_survey *survey) {
    struct sha256_ctx hash;
    const sample *last = NULL;
    uint8_t digest[SHA256_DIGEST_SIZE];
    int64_t embeddings_seen = 0, spared = 0;
    *survey = (sl_survey){0};
    qsort(samples, (size_t)count, sizeof *samples, by_digest);
    sha256_init(&hash);
    for (const sample *one = samples; one < samples + count; one++) {
        bool repeats = last && by_digest(last, one) == 0;
        survey->resident_bytes += repeats && one->embedding ? 0 : one->bytes;
        if (one->embedding && !repeats)
            spared = embeddings_seen++ ? 0 : one->spared;
        if (one->counted && !repeats) {
            sha256_update(&hash, sizeof one->digest, one->digest);
            last = one;
        }
    }
    survey->resident_bytes -= spared;
    sha256_digest(&hash, sizeof digest, digest);
    base16_encode_update(survey->fingerprint, sizeof digest, digest);
}

sl_status sl_weights_survey(const sl_weights *weights, sl_precision precision, sl_survey *survey,
                            sl_error *error) {
    int stored = 0, count = 0;
    while (sl_weights_at(weights, stored))
        stored++;
    sample *samples = calloc((size_t)stored + 1, sizeof *samples);
    if (!samples)
        return sl_no_memory(error);
    sl_status status = SL_OK;
    for (int i = 0; status == SL_OK && i < stored; i++)
        if (sl_weights_readable(sl_weights_at(weights, i)))
            status = take_sample(weights, sl_weights_at(weights, i), precision, &samples[count++], error);
    if (status == SL_OK)
        sum_up(samples, count, survey);
    free(samples);
    return status;
}
