/* Marian's binary file: a count of items, a record for each, their names, their shapes, then their data. */
#include "neural/checkpoint/inventory.h"

#include "base/numbers.h"

#include <math.h>

enum {
    VERSION = 1,
    MOST_ITEMS = 4096,
    LONGEST_NAME = 256,
    TYPE_BYTES = 0x0101,
    TYPE_FLOAT32 = 0x0404,
    TYPE_INT8 = 0x4101,
};

typedef struct {
    uint64_t name_bytes, type, rank, data_bytes;
} record;

/* Where the next item's parts lie. */
typedef struct {
    int64_t name, shape, data;
} cursor;

static const sl_number_type scaled_bytes = {"I8", "", 1, true, SL_I8};

/* The last part of the header says how many bytes to skip before the data. */
static sl_status find_parts(const sl_model_file *file, const record *records, int count, cursor *at,
                            sl_error *error) {
    int64_t names = 0, shapes = 0;
    for (int i = 0; i < count; i++) {
        if (records[i].name_bytes < 2 || records[i].name_bytes > LONGEST_NAME || records[i].rank > 4)
            return sl_fail(error, SL_BAD_MODEL, "%s is damaged: item %d has a malformed name or shape",
                           file->name, i);
        names += (int64_t)records[i].name_bytes;
        shapes += (int64_t)(records[i].rank * sizeof(int32_t));
    }
    uint64_t gap;
    at->shape = at->name + names;
    SL_TRY(sl_model_file_read(file, at->shape + shapes, sizeof gap, &gap, error));
    at->data = at->shape + shapes + (int64_t)sizeof gap;
    if (gap > (uint64_t)(file->size - at->data))
        return sl_fail(error, SL_BAD_MODEL, "%s is cut short", file->name);
    at->data += (int64_t)gap;
    return SL_OK;
}

/* Marian gives a matrix's shape as [inputs][outputs]. Floats lie that way, and int8 weights lie transposed.
 * Embeddings and vectors are as they say. */
static void orient(sl_claim *claim) {
    int64_t inputs = claim->shape[0], outputs = claim->shape[1];
    claim->strided = true;
    for (int64_t axis = (int64_t)claim->rank - 1, stride = 1; axis >= 0; axis--) {
        claim->strides[axis] = stride;
        if (__builtin_mul_overflow(stride, claim->shape[axis], &stride))
            stride = -1; /* which the inventory refuses */
    }
    if (claim->rank != 2 || inputs == 1 || strstr(claim->name, "Wemb"))
        return;
    bool transposed = claim->type == &scaled_bytes;
    claim->shape[0] = outputs;
    claim->shape[1] = inputs;
    claim->strides[0] = transposed ? inputs : 1;
    claim->strides[1] = transposed ? 1 : outputs;
}

/* The divisor follows the bytes. */
static sl_status read_divisor(sl_entry *entry, int64_t stored_bytes, sl_error *error) {
    sl_stored_tensor *tensor = &entry->tensor;
    if (stored_bytes - tensor->count >= (int64_t)sizeof tensor->divisor)
        SL_TRY(sl_extent_read(entry->extent, tensor->count, sizeof tensor->divisor, &tensor->divisor, error));
    if (!(tensor->divisor > 0 && isfinite(tensor->divisor) && isfinite(128 / tensor->divisor)))
        return sl_fail(error, SL_BAD_MODEL, "%s: tensor %s lacks its scale, or that is not a positive number",
                       entry->extent.shard->file.name, tensor->name);
    return SL_OK;
}

static sl_status list_item(const sl_shard *shard, const record *item, cursor at, sl_inventory *inventory,
                           sl_error *error) {
    const sl_model_file *file = &shard->file;
    char name[LONGEST_NAME] = "";
    int32_t shape[4] = {0};
    SL_TRY(sl_model_file_read(file, at.name, item->name_bytes - 1, name, error));
    SL_TRY(sl_model_file_read(file, at.shape, item->rank * sizeof *shape, shape, error));
    if (item->data_bytes > (uint64_t)(file->size - at.data))
        return sl_fail(error, SL_BAD_MODEL, "%s is cut short: it ends within %s", file->name, name);
    if (strstr(name, "_QuantMultA")) /* fixed scales for activations, which are scaled here as they come */
        return SL_OK;
    sl_claim claim = {.name = name,
                      .type = item->type == TYPE_INT8      ? &scaled_bytes
                              : item->type == TYPE_FLOAT32 ? sl_number_type_find("F32")
                              : item->type == TYPE_BYTES   ? sl_number_type_find("U8")
                                                           : NULL,
                      .rank = item->rank,
                      .shape = {shape[0], shape[1], shape[2], shape[3]},
                      .storage = {shard, 0, at.data, (int64_t)item->data_bytes}};
    if (!claim.type)
        return sl_fail(error, SL_BAD_MODEL,
                       "%s: tensor %s has the type 0x%04llx; only float32 and portable int8 are supported",
                       file->name, name, (unsigned long long)item->type);
    orient(&claim);
    SL_TRY(sl_inventory_add(inventory, &claim, error));
    if (item->type != TYPE_INT8)
        return SL_OK;
    return read_divisor(&inventory->entries[inventory->count - 1], claim.storage.bytes, error);
}

sl_status sl_marian_list(const sl_shard *shard, sl_inventory *inventory, sl_error *error) {
    const sl_model_file *file = &shard->file;
    struct {
        uint64_t version, count;
    } header;
    SL_TRY(sl_model_file_read(file, 0, sizeof header, &header, error));
    if (header.version != VERSION || header.count < 1 || header.count > MOST_ITEMS)
        return sl_fail(error, SL_BAD_MODEL, "%s is not Marian's binary file of version %d with 1 to %d items",
                       file->name, VERSION, MOST_ITEMS);
    int count = (int)header.count;
    record *records = SL_NEW(&inventory->arena, record, count);
    if (!records)
        return sl_no_memory(error);
    cursor at = {.name = (int64_t)(sizeof header + header.count * sizeof *records)};
    SL_TRY(sl_model_file_read(file, sizeof header, header.count * sizeof *records, records, error));
    SL_TRY(find_parts(file, records, count, &at, error));
    for (const record *item = records; item < records + count; item++) {
        SL_TRY(list_item(shard, item, at, inventory, error));
        at.name += (int64_t)item->name_bytes;
        at.shape += (int64_t)(item->rank * sizeof(int32_t));
        at.data += (int64_t)item->data_bytes;
    }
    if (at.data != file->size)
        return sl_fail(error, SL_BAD_MODEL, "%s has bytes after its last item", file->name);
    return inventory->count ? SL_OK : sl_fail(error, SL_BAD_MODEL, "%s holds no tensor", file->name);
}
