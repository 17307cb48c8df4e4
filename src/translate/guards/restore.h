/* What the model wrote, with the carried stretches back in place of their stand-ins. */
#ifndef SL_TRANSLATE_GUARDS_RESTORE_H
#define SL_TRANSLATE_GUARDS_RESTORE_H

#include "translate/guards/mask.h"

/* A hypothesis, beside the source that it was made from. */
typedef struct {
    sl_text text;
    sl_tokens tokens;            /* spans in `text` */
    int32_t unknown;             /* a token to spell or leave out; -1: none */
    const sl_span *source_spans; /* [source_count], in the sentence; SL_NO_SPAN for an added token */
    int source_count;
    const float *attention; /* [tokens.count][source_count], or NULL */
    const char *language;   /* an ISO code, or NULL */
    bool complete;          /* it is meant to hold all of the source, so what it lacks is put in */
    bool mends_edges;       /* of a made-up list marker, or a lost quotation mark or bracket */
    int32_t forced;         /* bytes of `text` that a prefix fixed; nothing is put in among them */
} sl_written;

typedef struct {
    sl_rewrite rewrite;   /* from the written text to the translation */
    int lost, doubled;    /* stand-ins */
    int unknown, spelled; /* unknown tokens that were left out, and that became a letter */
    sl_span *places;      /* [mask.count]: each stand-in's original in the translation, or SL_NO_SPAN */
    bool marker;          /* one that the model made up was left out */
    bool mark;            /* a quotation mark or bracket was put back at an edge */
    bool reordered;       /* placeholders that are filled by position have changed places */
} sl_restored;

/* `prefix` is the mask of a forced prefix, or NULL. False when memory runs out. */
bool sl_restore(const sl_mask *mask, const sl_mask *prefix, const sl_written *written, sl_arena *arena,
                sl_restored *restored);

/* Whether a token that is no part of a stand-in's copy is yet the remains of one, such as "2]". */
bool sl_is_debris(const sl_mask *mask, const sl_written *written, int token);

/* Where a stand-in that the model did not copy belongs in what it wrote: a word to replace, which is the
 * model's garbled copy, or an empty span at the start of the text or the end of a word. */
sl_span sl_place_lost(const sl_mask *mask, const sl_stand_in *stand_in, const sl_written *written);

/* The stand-in of the typed start tag that stand-in `closer` ends, as in "<0>here</0>"; -1: there is none. */
int sl_find_start_tag(const sl_mask *mask, int closer);

/* The written words, outside `taken` bytes, that translate `inside`; SL_NO_SPAN when attention shows none. */
sl_span sl_place_pair(const sl_written *written, sl_span inside, const bool *taken);

#endif
