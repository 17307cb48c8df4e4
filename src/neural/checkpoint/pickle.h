/* Reads the pickles of a PyTorch state dict into plain values. Nothing is imported or called: the few
 * globals that describe tensors are recognised by name, and any other is refused. */
#ifndef SL_NEURAL_CHECKPOINT_PICKLE_H
#define SL_NEURAL_CHECKPOINT_PICKLE_H

#include "neural/checkpoint/inventory.h"

typedef enum {
    SL_PY_NONE,
    SL_PY_INTEGER,
    SL_PY_OPAQUE, /* a number that no tensor's description needs */
    SL_PY_STRING,
    SL_PY_TUPLE,
    SL_PY_LIST,
    SL_PY_DICT,    /* items: key, value, key, ... */
    SL_PY_GLOBAL,  /* text: its name, without the module */
    SL_PY_STORAGE, /* items: its persistent id */
    SL_PY_TENSOR,  /* items: the arguments of _rebuild_tensor_v2 */
} sl_py_kind;

/* Values may refer to each other in cycles. */
typedef struct sl_py {
    sl_py_kind kind;
    int count, capacity;
    union {
        int64_t integer;
        const char *text;
        struct sl_py **items;
    };
} sl_py;

typedef struct {
    const char *file; /* for messages */
    const uint8_t *bytes;
    size_t length, at;
    sl_arena *arena; /* holds the values; give it a budget */
} sl_pickle;

/* Reads one pickle and leaves `at` after it. */
sl_status sl_pickle_read(sl_pickle *pickle, const sl_py **value, sl_error *error);

#endif
