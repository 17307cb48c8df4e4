/* The one way to steer a search: when attention reaches these source positions, write these tokens, or do
 * not write those. All of it is borrowed. */
#ifndef SL_NEURAL_SEARCH_STEER_H
#define SL_NEURAL_SEARCH_STEER_H

#include "searchlight/request.h"

enum {
    SL_MOST_STEERS = 32
};

typedef struct {
    sl_ints ids;   /* at least one */
    int32_t after; /* the token that must come just before them; -1: any */
} sl_wording;

typedef struct {
    sl_span source;             /* positions; empty: it holds wherever attention is */
    const sl_wording *wordings; /* one of them is to be written once; there may be none */
    int wording_count;
    const sl_ints *avoided; /* the last token of each may not follow the others, except in a wording */
    int avoided_count;
    bool is_exact; /* a wording goes where the model would write what is avoided, and nowhere else */
} sl_steer;

/* Zeroed, it does nothing. */
typedef struct {
    const sl_steer *steers;
    int count; /* at most SL_MOST_STEERS */
    int beam;  /* the width around a wording, so that the words before it can suit it */
    int source_length;
    sl_span text;                   /* the positions that attention is shared among; not the prompt's */
    const sl_alignment_head *heads; /* that look at the word about to be written; none without attention */
    int head_count;
} sl_steering;

/* How far one hypothesis has got with the steers. */
typedef struct {
    uint32_t begun;            /* a bit for each steer */
    const sl_wording *writing; /* NULL between wordings */
    int written;               /* of its tokens; between wordings, the tokens since the last */
    bool is_open;              /* the last wording may yet get an ending */
} sl_course;

#endif
