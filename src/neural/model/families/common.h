/* What the transformer families share. */
#ifndef SL_NEURAL_MODEL_FAMILIES_COMMON_H
#define SL_NEURAL_MODEL_FAMILIES_COMMON_H

#include "neural/model/family.h"
#include "neural/model/transformer/transformer.h"

/* `name` is transformers' name for it, which came from `key`. */
sl_activation sl_family_activation(sl_config *config, const char *key, const char *name);
/* The first of `names` that the checkpoint holds, else the first. A tied tensor may go by any. Ends with
 * NULL. */
const char *sl_family_tensor(const sl_loading *loading, const char *const *names);
#define SL_ANY_OF(loading, ...) sl_family_tensor(loading, (const char *const[]){__VA_ARGS__, NULL})

bool sl_family_saved_by_version_5(sl_config *config);
/* The table that is read for one that config.json ties to `shared`. transformers 4 reads `shared` whatever
 * else is stored. Version 5 trains and reads each stored table apart, and still calls them tied. */
const char *sl_family_tied_table(sl_config *config, const sl_loading *loading, const char *own,
                                 const char *shared);

/* Loads the network unless reading the config has failed, and fills in what a family's `load` owes. */
sl_status sl_family_build(const sl_transformer_config *network, const sl_config *config, sl_loading *loading,
                          sl_model *model);

/* How the descendants of fairseq's transformer differ. They share field and tensor names. */
typedef struct {
    bool norm_before; /* and then a final norm */
    bool embedding_norm;
    sl_positions positions;
    int position_offset;
    const char *activation; /* these two: unless config.json says otherwise */
    bool scale_embedding;
    bool two_vocabularies;
} sl_fairseq_style;

sl_status sl_fairseq_load(const sl_fairseq_style *style, sl_config *config, sl_loading *loading,
                          sl_model *model);

#endif
