/* Reading Mozilla's list of models, which is not trusted. */
#ifndef SL_NEURAL_CHECKPOINT_LISTING_H
#define SL_NEURAL_CHECKPOINT_LISTING_H

#include "base/buffer.h"
#include "neural/checkpoint/firefox.h"

enum {
    SL_VERSION_DIGITS = 12
};

typedef struct {
    const char *path;  /* below the list's baseUrl */
    char name[128];    /* in the cache; nothing of `path` is in it */
    char checksum[65]; /* SHA-256 of the unpacked bytes; may be empty */
    int64_t size;      /* unpacked; 0: not told */
} sl_listed_file;

/* One model. It borrows from the list. */
typedef struct {
    json_t *json;
    sl_listed_file vocabularies[2], model;
    int vocabulary_count;
    char version[SL_VERSION_DIGITS + 1]; /* it changes with any of the files */
} sl_listed_model;

/* A short name in hex for these texts. */
void sl_listing_digest(const char *const *texts, int count, char digits[static SL_VERSION_DIGITS + 1]);
/* SL_BAD_MODEL unless it has the form of such a list. */
sl_status sl_listing_check(const json_t *list, sl_error *error);
/* The largest released model for a direction. */
sl_status sl_listing_choose(const json_t *list, const sl_firefox_pair *pair, sl_listed_model *chosen,
                            sl_error *error);
/* Appends to `pairs` the sl_firefox_pair of each model that it takes to translate among `languages`,
 * through English where there is no direct one. */
sl_status sl_listing_plan(const json_t *list, const char *const *languages, int count, sl_buffer *pairs,
                          sl_error *error);

#endif
