/* The files that `searchlight calibrate` reads: sentences, and their gold links. */
#ifndef SL_CALIBRATE_CORPUS_H
#define SL_CALIBRATE_CORPUS_H

#include "calibrate/example.h"

typedef struct {
    int line;
    sl_text source, target; /* the target is not given for a sentence that stands alone */
    sl_gold gold;
} sl_corpus_pair;

typedef struct {
    const char *text_path, *gold_path; /* the second may be NULL */
    const char *gold_base;             /* "0", "1", or NULL: as the links show */
    const char *source_lang, *target_lang;
    sl_corpus_pair *pairs;
    int count;
} sl_corpus;

/* Fills `pairs` and `count`, with at least one. */
sl_status sl_corpus_read(sl_corpus *corpus, sl_arena *arena, sl_error *error);

#endif
