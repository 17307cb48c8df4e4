/* What the model wrote, with the carried stretches back in place of their stand-ins. */
#ifndef SL_TRANSLATE_GUARDS_RESTORE_H
#define SL_TRANSLATE_GUARDS_RESTORE_H

#include "translate/guards/mask.h"
#include "translate/guards/written.h"

typedef struct {
    sl_rewrite rewrite; /* from the written text to the translation */
    char *own; /* as long as the written text, with underscores for all that was replaced or left out */
    int lost, doubled;    /* stand-ins */
    int unknown, spelled; /* unknown tokens that were left out, and that became a letter */
    bool *was_copied;     /* [mask.count]: the model wrote the stand-in */
    sl_span *places;      /* [mask.count]: each stand-in's original in the translation, or SL_NO_SPAN */
    bool marker;          /* one that the model made up was left out */
    bool mark;            /* a quotation mark or bracket was put back at an edge */
    bool reordered;       /* placeholders that are filled by position have changed places */
} sl_restored;

/* `prefix` is the mask of a forced prefix, or NULL. False when memory runs out. */
bool sl_restore(const sl_mask *mask, const sl_mask *prefix, const sl_written *written, sl_arena *arena,
                sl_restored *restored);

#endif
