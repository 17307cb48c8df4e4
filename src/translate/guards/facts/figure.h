/* A number in digits, of any script, with its separators. */
#ifndef SL_TRANSLATE_GUARDS_FACTS_FIGURE_H
#define SL_TRANSLATE_GUARDS_FACTS_FIGURE_H

#include "text/languages/lexicon/lexicon.h"

enum {
    SL_MOST_PARTS = 4
};

typedef struct {
    sl_span span;
    double value;
    double other;                /* what it is if its one mark has the other use; else NAN */
    double parts[SL_MOST_PARTS]; /* the numbers that it may really be a list of */
    int part_count;
    int digits, decimals; /* before and after the decimal mark */
    bool is_grouped;
} sl_figure;

/* There is a digit at `at`. A source may have English separators by mistake; a translation should not. */
sl_figure sl_figure_read(sl_text text, int32_t at, const sl_lexicon *lexicon, bool is_source);

#endif
