/* Firefox's models, from Mozilla's catalogue or a mirror of it. In the cache, under firefox/:
 *   list.json             the catalogue as last fetched
 *   PAIR/in-use.json      a catalogue of one entry, written once its files are whole
 *   PAIR/VERSION/FILE     the model unpacked, to load fast; vocabularies gzipped, which gives them a checksum
 */
#ifndef SL_NEURAL_CHECKPOINT_CATALOGUE_H
#define SL_NEURAL_CHECKPOINT_CATALOGUE_H

#include "neural/checkpoint/cache.h"
#include "neural/checkpoint/listing.h"
#include "searchlight/model.h"

typedef struct sl_catalogue sl_catalogue;

typedef struct {
    sl_path folder;
    char version[SL_VERSION_DIGITS + 1];
    bool fetched; /* a file was downloaded just now */
} sl_cached_model;

/* `options` are borrowed until it is closed. */
sl_status sl_catalogue_open(const sl_load_options *options, sl_cache_use use, sl_catalogue **catalogue,
                            sl_error *error);
void sl_catalogue_close(sl_catalogue *catalogue);

/* As sl_listing_plan. */
sl_status sl_catalogue_plan(sl_catalogue *catalogue, const char *const *languages, int count,
                            sl_buffer *pairs, sl_error *error);
/* Brings a direction's files into the cache unless they are there. */
sl_status sl_catalogue_fetch(sl_catalogue *catalogue, const sl_firefox_pair *pair, sl_cached_model *cached,
                             sl_error *error);

#endif
