/* safetensors: the length of a JSON header, the header, then every tensor's bytes end to end. */
#include "base/numbers.h"

#include "base/json_load.h"
#include "neural/checkpoint/inventory.h"

#include <stdlib.h>

enum {
    MAX_HEADER_BYTES = 16 << 20,
};

static bool read_integers(const json_t *list, int64_t *values, size_t most) {
    for (size_t i = 0; i < SL_MIN(json_array_size(list), most); i++) {
        if (!json_is_integer(json_array_get(list, i)))
            return false;
        values[i] = json_integer_value(json_array_get(list, i));
    }
    return json_is_array(list);
}

static sl_status list_tensor(sl_extent data, const char *name, const json_t *fields, sl_inventory *inventory,
                             sl_error *error) {
    const char *file = data.shard->file.name, *type = json_string_value(json_object_get(fields, "dtype"));
    const json_t *shape = json_object_get(fields, "shape"),
                 *offsets = json_object_get(fields, "data_offsets");
    sl_claim claim = {.name = name, .rank = json_array_size(shape)};
    int64_t range[2] = {0};
    if (!type || !read_integers(shape, claim.shape, 4) || json_array_size(offsets) != 2 ||
        !read_integers(offsets, range, 2) || range[0] < 0 || range[1] < range[0])
        return sl_fail(error, SL_BAD_MODEL, "%s: tensor %s has a malformed type, shape or offsets", file,
                       name);
    claim.type = sl_number_type_find(type);
    if (!claim.type)
        return sl_fail(error, SL_BAD_MODEL, "%s: tensor %s is %s; weights must be F32, F16 or BF16", file,
                       name, type);
    if (range[1] > data.bytes)
        return sl_fail(error, SL_BAD_MODEL, "%s is cut short: tensor %s ends at byte %lld of only %lld", file,
                       name, (long long)range[1], (long long)data.bytes);
    claim.storage = (sl_extent){data.shard, 0, data.offset + range[0], range[1] - range[0]};
    return sl_inventory_add(inventory, &claim, error);
}

static int by_place(const void *left, const void *right) {
    const sl_extent *a = &((const sl_entry *)left)->extent, *b = &((const sl_entry *)right)->extent;
    if (a->offset != b->offset)
        return a->offset < b->offset ? -1 : 1;
    return (a->bytes > b->bytes) - (a->bytes < b->bytes);
}

/* The format allows neither gaps nor overlaps, so a wrong offset cannot pass for a right one. */
static sl_status check_tiling(sl_extent data, sl_entry *entries, int count, sl_error *error) {
    int64_t end = data.offset;
    qsort(entries, (size_t)count, sizeof *entries, by_place);
    for (int i = 0; i < count; end += entries[i++].extent.bytes)
        if (entries[i].extent.offset != end)
            return sl_fail(error, SL_BAD_MODEL,
                           "%s: the offsets of tensor %s overlap another's or leave a gap",
                           data.shard->file.name, entries[i].tensor.name);
    if (end != data.offset + data.bytes)
        return sl_fail(error, SL_BAD_MODEL, "%s has bytes after its last tensor", data.shard->file.name);
    return SL_OK;
}

static sl_status list_tensors(sl_extent data, json_t *header, sl_inventory *inventory, sl_error *error) {
    int first = inventory->count;
    const char *name;
    json_t *fields;
    json_object_foreach(header, name, fields) {
        if (strcmp(name, "__metadata__") != 0)
            SL_TRY(list_tensor(data, name, fields, inventory, error));
    }
    if (inventory->count == first)
        return sl_fail(error, SL_BAD_MODEL, "%s holds no tensor", data.shard->file.name);
    return check_tiling(data, inventory->entries + first, inventory->count - first, error);
}

static sl_status read_header(const sl_model_file *file, size_t length, json_t **header, sl_error *error) {
    char *bytes = malloc(length + 1);
    if (!bytes)
        return sl_no_memory(error);
    json_error_t fault;
    sl_status status = sl_model_file_read(file, 8, length, bytes, error);
    if (status == SL_OK)
        status = sl_json_load((sl_text){bytes, length}, JSON_REJECT_DUPLICATES, header, &fault, error);
    free(bytes);
    if (status == SL_OK && !*header)
        return sl_fail(error, SL_BAD_MODEL, "%s: its header is not valid JSON: %s", file->name, fault.text);
    return status;
}

sl_status sl_safetensors_list(const sl_shard *shard, sl_inventory *inventory, sl_error *error) {
    uint64_t length;
    json_t *header;
    SL_TRY(sl_model_file_read(&shard->file, 0, sizeof length, &length, error));
    if (length > MAX_HEADER_BYTES)
        return sl_fail(error, SL_BAD_MODEL, "%s is neither a safetensors nor a PyTorch file",
                       shard->file.name);
    SL_TRY(read_header(&shard->file, length, &header, error));
    sl_extent data = {shard, 0, 8 + (int64_t)length, shard->file.size - 8 - (int64_t)length};
    sl_status status = list_tensors(data, header, inventory, error);
    json_decref(header);
    return status;
}
