/* The bullets, numbers and Markdown marks that open a line. */
#ifndef SL_TEXT_LISTS_H
#define SL_TEXT_LISTS_H

#include "searchlight/types.h"

typedef struct {
    int32_t end;      /* past the marker and the spaces after it; where the search began if there is none */
    int ordinal;      /* 2 for "2." and "b)"; 0 without a number */
    bool bulleted;    /* it has a bullet, with or without a number */
    bool bracketed;   /* its number ends in ")" */
    bool starts_item; /* it could hardly be the running text of a wrapped line */
} sl_list_marker;

sl_list_marker sl_list_marker_at(sl_text text, int32_t at);

#endif
