/* ICU's own parser of messages, which has only a C++ interface. */
#ifndef SL_TRANSLATE_FORMAT_MESSAGE_PATTERN_H
#define SL_TRANSLATE_FORMAT_MESSAGE_PATTERN_H

#include "searchlight/types.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    SL_PART_BRANCH,   /* the "{" of a branch, or nothing before the whole message */
    SL_PART_END,      /* the "}" of a branch or argument, or nothing after the whole message */
    SL_PART_QUOTE,    /* an apostrophe that is not shown */
    SL_PART_COUNT,    /* # */
    SL_PART_ARGUMENT, /* the "{" of one that has no branches; */
    SL_PART_PLURAL,   /* and of those that have */
    SL_PART_ORDINAL,
    SL_PART_SELECT,
    SL_PART_SELECTOR,
    SL_PART_NUMBER, /* of an offset, or of a selector such as =1 */
    SL_PART_OTHER,  /* an argument's name, type or style */
} sl_part_kind;

typedef struct {
    sl_part_kind kind;
    sl_span span; /* bytes */
    int end;      /* of a branch or argument: its last part */
    double value; /* of a number */
} sl_part;

typedef struct {
    sl_part *parts;
    int count;
    int32_t fault;    /* after SL_INVALID: the byte at which the faulty construct starts */
    bool lacks_other; /* or a plural or select has no such branch; ICU does not say which */
} sl_pattern;

/* It recurses, so the caller bounds the nesting. SL_OK, SL_INVALID, SL_TOO_LARGE or SL_NO_MEMORY.
 * The parts come from `allocate(user, count)`. */
sl_status sl_pattern_parse(sl_text text, sl_part *(*allocate)(void *user, int count), void *user,
                           sl_pattern *pattern);

#ifdef __cplusplus
}
#endif

#endif
