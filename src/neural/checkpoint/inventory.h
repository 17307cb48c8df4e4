/* Where each tensor lies. The parser of a file form fills an inventory, and weights.c reads by it. */
#ifndef SL_NEURAL_CHECKPOINT_INVENTORY_H
#define SL_NEURAL_CHECKPOINT_INVENTORY_H

#include "base/arena.h"
#include "neural/checkpoint/files.h"
#include "neural/checkpoint/stored_tensor.h"

#include <zip.h>

typedef struct sl_shard {
    struct sl_shard *next;
    sl_model_file file;
    zip_t *archive; /* NULL unless the file is one */
} sl_shard;

/* A run of bytes in a shard. */
typedef struct {
    const sl_shard *shard;
    int64_t member; /* of the archive */
    int64_t offset, bytes;
} sl_extent;

typedef struct {
    const char *safetensors, *pytorch; /* its names */
    int size;
    bool readable;
    sl_element element;
} sl_number_type;

typedef struct {
    sl_stored_tensor tensor; /* first, so that its address is the entry's */
    const sl_number_type *type;
    sl_extent extent;   /* from its first element to its last */
    int64_t strides[4]; /* in elements */
    bool contiguous;
} sl_entry;

typedef struct {
    sl_shard *shards;
    sl_entry *entries;
    int count, capacity;
    sl_arena arena;
} sl_inventory;

/* By either of its names; NULL when unknown. */
const sl_number_type *sl_number_type_find(const char *name);

/* A tensor as its file describes it, with nothing checked. */
typedef struct {
    const char *name;
    const sl_number_type *type;
    size_t rank;
    int64_t shape[4], strides[4];
    bool strided;  /* else it is row-major and fills its storage */
    int64_t first; /* element of the storage */
    sl_extent storage;
} sl_claim;

/* Checks the claim against its storage, which the caller has checked against the file. */
sl_status sl_inventory_add(sl_inventory *inventory, const sl_claim *claim, sl_error *error);
sl_status sl_extent_read(sl_extent extent, int64_t offset, size_t length, void *out, sl_error *error);

sl_status sl_safetensors_list(const sl_shard *shard, sl_inventory *inventory, sl_error *error);
sl_status sl_marian_list(const sl_shard *shard, sl_inventory *inventory, sl_error *error);
sl_status sl_pytorch_open_zip(sl_shard *shard, sl_error *error);
/* In the legacy form, unless the shard has been opened as a zip. */
sl_status sl_pytorch_list(const sl_shard *shard, sl_inventory *inventory, sl_error *error);

#endif
