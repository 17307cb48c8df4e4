/* The table of request fields. A test holds OpenAPI, both clients and the manual to its names. */
#ifndef SL_SERVER_API_REQUEST_FIELDS_H
#define SL_SERVER_API_REQUEST_FIELDS_H

#include "server/api/request/call.h"
#include "server/api/request/values.h"

typedef enum {
    SL_FIELD_TEXT,   /* sl_text */
    SL_FIELD_NAME,   /* const char * */
    SL_FIELD_BOOL,   /* bool */
    SL_FIELD_SWITCH, /* sl_switch */
    SL_FIELD_INT,    /* int, at least `first` */
    SL_FIELD_FLOAT,  /* float */
    SL_FIELD_INTS,   /* sl_ints */
    SL_FIELD_VECTOR, /* sl_tensor, as is the next */
    SL_FIELD_MATRIX,
    SL_FIELD_CHOICE, /* an enum, whose values from `first` on are named by `choices` */
    SL_FIELD_OTHER,  /* whatever `read` makes of it */
} sl_field_type;

/* Called only for a value that is given. `value` is the field's member of the call, or of its item. */
typedef sl_status sl_field_reader(const sl_place *place, void *value, sl_call *call);

typedef struct {
    const char *name;
    unsigned routes; /* a bit for each sl_route that has a use for it */
    sl_field_type type;
    size_t offset; /* in sl_item if `per_text`, else in sl_call */
    bool per_text; /* beside an array of texts, it has one entry for each */
    int first;
    const char *const *choices; /* ends with NULL */
    sl_field_reader *read;
    size_t given; /* unless 0, the offset in sl_call of a bool that says whether it was given */
} sl_field;

extern const sl_field sl_fields[];
extern const int sl_field_count;

/* Leaves the member alone when the value is not given. `owner` is the call or the item. */
sl_status sl_field_read(const sl_field *field, const sl_place *place, void *owner, sl_call *call);

#endif
