/* Typed values out of a JSON tree, with errors that name their place. */
#ifndef SL_SERVER_API_REQUEST_VALUES_H
#define SL_SERVER_API_REQUEST_VALUES_H

#include "base/arena.h"
#include "searchlight/result.h"

#include <jansson.h>

/* A place in the body, such as edits[2].mask. It is spelled out only when something is wrong there. */
typedef struct sl_place {
    const struct sl_place *parent;
    const char *key; /* NULL for an element of an array */
    size_t index;
    json_t *value; /* NULL: not given, or given as null */
    sl_arena *arena;
    sl_error *error;
} sl_place;

sl_place sl_member(const sl_place *object, const char *key);
/* The address of a member's place, good until the enclosing block ends. */
#define SL_AT(object, key) ((sl_place[]){sl_member(object, key)})
sl_place sl_element_at(const sl_place *array, size_t index);

/* Sets the error to the place's name, a space and the message. */
void sl_complain(const sl_place *place, const char *format, ...) __attribute__((format(printf, 2, 3)));
#define sl_refuse(place, ...) (sl_complain(place, __VA_ARGS__), SL_INVALID)
sl_status sl_wrong_type(const sl_place *place, const char *wanted);

/* It must be an object with no keys but `names`, a list that ends with NULL. */
sl_status sl_check_object(const sl_place *place, const char *const *names);

/* Each of these leaves its output alone when the value is not given. Texts are borrowed from the tree. */
sl_status sl_read_text(const sl_place *place, sl_text *text);
sl_status sl_read_name(const sl_place *place, const char **name);
sl_status sl_read_bool(const sl_place *place, bool *value);
sl_status sl_read_switch(const sl_place *place, sl_switch *value);
sl_status sl_read_int(const sl_place *place, int32_t minimum, int32_t *value);
sl_status sl_read_float(const sl_place *place, float *value);
sl_status sl_read_choice(const sl_place *place, const char *const *names, int *index);
sl_status sl_read_ints(const sl_place *place, sl_ints *list);
sl_status sl_read_tensor(const sl_place *place, int rank, sl_tensor *tensor); /* of rank 1 or 2 */

typedef sl_status sl_element_reader(const sl_place *place, void *element);

/* An array with no null in it, read into the arena. `wanted` describes it for an error.
 * `elements` is the address of a pointer to them, of any type. */
sl_status sl_read_list(const sl_place *place, const char *wanted, size_t element_size,
                       sl_element_reader *read, void *elements, int *count);

#endif
