#include "neural/checkpoint/inventory.h"

#include "base/numbers.h"

#include <stdlib.h>

enum {
    MAX_TENSORS = 100000,
};

/* Checkpoints carry integer buffers that no model reads, so those types must be known too. */
static const sl_number_type types[] = {
    {"F32", "FloatStorage", 4, true, SL_F32},      {"F16", "HalfStorage", 2, true, SL_F16},
    {"BF16", "BFloat16Storage", 2, true, SL_BF16}, {"F64", "DoubleStorage", 8, false, SL_F32},
    {"I64", "LongStorage", 8, false, SL_F32},      {"I32", "IntStorage", 4, false, SL_F32},
    {"I16", "ShortStorage", 2, false, SL_F32},     {"I8", "CharStorage", 1, false, SL_F32},
    {"U8", "ByteStorage", 1, false, SL_F32},       {"BOOL", "BoolStorage", 1, false, SL_F32},
};

const sl_number_type *sl_number_type_find(const char *name) {
    for (int i = 0; i < SL_COUNT(types); i++)
        if (!strcmp(name, types[i].safetensors) || !strcmp(name, types[i].pytorch))
            return &types[i];
    return NULL;
}

/* False when a size is negative or overflows. `reach` counts from the first element to the last. */
static bool lay_out(const sl_claim *claim, sl_entry *entry, int64_t *reach) {
    int64_t count = 1, last = 0;
    for (int axis = (int)claim->rank - 1; axis >= 0; axis--) {
        int64_t size = claim->shape[axis], stride = claim->strided ? claim->strides[axis] : count, step;
        if (size < 0 || stride < 0)
            return false;
        entry->tensor.shape[axis] = size;
        entry->strides[axis] = size > 1 ? stride : 0;
        entry->contiguous &= size <= 1 || stride == count;
        if (__builtin_mul_overflow(count, size, &count) ||
            __builtin_mul_overflow(SL_MAX(size - 1, 0), stride, &step) ||
            __builtin_add_overflow(last, step, &last) || last == INT64_MAX)
            return false;
    }
    entry->tensor.count = count;
    *reach = count ? last + 1 : 0;
    return true;
}

static bool fits_storage(const sl_claim *claim, sl_entry *entry) {
    int64_t size = claim->type->size, held = claim->storage.bytes / size, reach;
    if (!lay_out(claim, entry, &reach) || claim->first < 0 || claim->first > held ||
        reach > held - claim->first || entry->tensor.count > held)
        return false;
    entry->extent.offset += claim->first * size;
    entry->extent.bytes = reach * size;
    return claim->strided || entry->extent.bytes == claim->storage.bytes;
}

static bool make_room(sl_inventory *inventory) {
    if (inventory->count < inventory->capacity)
        return true;
    int capacity = SL_MAX(256, 2 * inventory->capacity);
    sl_entry *entries = realloc(inventory->entries, (size_t)capacity * sizeof *entries);
    if (!entries)
        return false;
    inventory->entries = entries;
    inventory->capacity = capacity;
    return true;
}

sl_status sl_inventory_add(sl_inventory *inventory, const sl_claim *claim, sl_error *error) {
    const char *file = claim->storage.shard->file.name;
    sl_entry entry = {.tensor = {.element = claim->type->element, .rank = (int)claim->rank},
                      .type = claim->type,
                      .extent = claim->storage,
                      .contiguous = true};
    if (inventory->count == MAX_TENSORS || strnlen(claim->name, 513) > 512)
        return sl_fail(error, SL_BAD_MODEL, "%s: more than %d tensors, or a name of more than 512 bytes",
                       file, MAX_TENSORS);
    if (claim->rank > 4)
        return sl_fail(error, SL_BAD_MODEL, "%s: tensor %s has more than 4 dimensions", file, claim->name);
    if (!fits_storage(claim, &entry))
        return sl_fail(error, SL_BAD_MODEL, "%s: the shape of tensor %s disagrees with its %lld stored bytes",
                       file, claim->name, (long long)claim->storage.bytes);
    entry.tensor.name = sl_arena_copy(&inventory->arena, claim->name, strlen(claim->name));
    if (!entry.tensor.name || !make_room(inventory))
        return sl_no_memory(error);
    inventory->entries[inventory->count++] = entry;
    return SL_OK;
}

sl_status sl_extent_read(sl_extent extent, int64_t offset, size_t length, void *out, sl_error *error) {
    const sl_shard *shard = extent.shard;
    if (!shard->archive)
        return sl_model_file_read(&shard->file, extent.offset + offset, length, out, error);
    zip_file_t *member = zip_fopen_index(shard->archive, (zip_uint64_t)extent.member, 0);
    bool whole = member && zip_fseek(member, extent.offset + offset, SEEK_SET) == 0 &&
                 zip_fread(member, out, length) == (zip_int64_t)length;
    if (member)
        zip_fclose(member);
    return whole ? SL_OK : sl_fail(error, SL_BAD_MODEL, "%s is cut short or damaged", shard->file.name);
}
