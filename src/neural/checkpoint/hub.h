/* One revision of a repository on the Hugging Face hub, kept in the cache that huggingface_hub uses:
 *   models--ORG--NAME/blobs/CHECKSUM, snapshots/COMMIT/FILE (links), refs/REVISION, .no_exist/COMMIT/FILE
 * A blob gets its name only after its checksum has been verified. */
#ifndef SL_NEURAL_CHECKPOINT_HUB_H
#define SL_NEURAL_CHECKPOINT_HUB_H

#include "searchlight/model.h"

typedef struct sl_hub sl_hub;

typedef enum {
    SL_NEEDED,
    SL_IF_PRESENT,     /* the repository may lack it */
    SL_IF_DOWNLOADING, /* and it is not worth a call when the weights are already cached */
} sl_need;

/* The names are borrowed until it is closed. */
sl_status sl_hub_open(const char *repository, const char *revision, const sl_load_options *options,
                      sl_hub **hub, sl_error *error);
void sl_hub_close(sl_hub *hub);

/* Finds the revision's commit: in the cache first or, with `update`, on the hub first. Call it first. */
sl_status sl_hub_resolve(sl_hub *hub, bool update, sl_error *error);
const char *sl_hub_commit(const sl_hub *hub);
const char *sl_hub_folder(const sl_hub *hub);

/* Removes the cached files of this commit that fail their checksums. */
sl_status sl_hub_drop_damaged(sl_hub *hub, bool *dropped, sl_error *error);
/* Brings a file into the folder unless it is there. */
sl_status sl_hub_fetch(sl_hub *hub, const char *file, sl_need need, sl_error *error);
/* Points the revision at the commit. Call it last, so that a failed update leaves the old one in use. */
sl_status sl_hub_remember(const sl_hub *hub, sl_error *error);

#endif
