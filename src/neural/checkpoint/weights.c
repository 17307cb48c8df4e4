#include "neural/checkpoint/weights.h"

#include "base/numbers.h"
#include "neural/checkpoint/firefox.h"
#include "neural/checkpoint/gzip.h"
#include "neural/checkpoint/inventory.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "weight files are read as they lie");

enum {
    CHUNK_BYTES = 64 << 10,
    BAND_ELEMENTS = 4 << 20,
    FEW_ELEMENTS = 16,
    MAX_SHARDS = 1000,
};

/* Whole rows of a matrix that is not stored row by row, gathered so that they cost few reads. */
typedef struct {
    const sl_entry *entry;
    int64_t first, count; /* elements */
    float *values;
} band;

struct sl_weights {
    sl_inventory inventory; /* sorted by name */
    band *band;
    sl_download_progress *progress;
    void *user;
};

const char *const sl_weight_files[] = {"model.safetensors", "model.safetensors.index.json",
                                       "pytorch_model.bin", "pytorch_model.bin.index.json", NULL};

const char *sl_weights_file_in(const char *folder) {
    const char *const *file = sl_weight_files;
    while (*file && !sl_folder_has(folder, *file))
        file++;
    return *file;
}

static sl_status name_shards(const char *file, json_t *map, json_t *names, sl_error *error) {
    const char *tensor;
    json_t *value;
    json_object_foreach(map, tensor, value) {
        const char *name = json_string_value(value);
        if (!name || !*name || *name == '.' || strchr(name, '/'))
            return sl_fail(error, SL_BAD_MODEL, "%s: the shard of tensor %s is not a plain file name", file,
                           tensor);
        if (json_object_set_new(names, name, json_null()) != 0)
            return sl_no_memory(error);
    }
    if (json_object_size(names) < 1 || json_object_size(names) > MAX_SHARDS)
        return sl_fail(error, SL_BAD_MODEL, "%s: \"weight_map\" must name 1 to %d shards", file, MAX_SHARDS);
    return SL_OK;
}

sl_status sl_weights_shards(const char *folder, const char *file, json_t **names, sl_error *error) {
    if (!strstr(file, ".index.json")) {
        *names = json_pack("{sn}", file);
        return *names ? SL_OK : sl_no_memory(error);
    }
    json_t *index;
    SL_TRY(sl_model_file_json(folder, file, &index, error));
    *names = json_object();
    sl_status status =
        *names ? name_shards(file, json_object_get(index, "weight_map"), *names, error) : sl_no_memory(error);
    json_decref(index);
    if (status != SL_OK)
        json_decref(*names);
    return status;
}

/* Its file is not yet open. */
static sl_shard *add_shard(sl_inventory *inventory, const char *name) {
    sl_shard *shard = SL_NEW(&inventory->arena, sl_shard, 1);
    name = sl_arena_copy(&inventory->arena, name, strlen(name));
    if (!shard || !name)
        return NULL;
    *shard = (sl_shard){.next = inventory->shards, .file = {.name = name, .descriptor = -1}};
    return inventory->shards = shard;
}

/* The first bytes tell the form, whatever the name says. */
static sl_status list_shard(sl_inventory *inventory, const char *folder, const char *name, sl_error *error) {
    sl_shard *shard = add_shard(inventory, name);
    if (!shard)
        return sl_no_memory(error);
    SL_TRY(sl_model_file_open(folder, shard->file.name, &shard->file, error));
    uint8_t start[9];
    SL_TRY(sl_model_file_read(&shard->file, 0, sizeof start, start, error));
    bool safetensors = start[8] == '{' && !memcmp(start + 4, "\0\0\0\0", 4);
    if (!safetensors && !memcmp(start, "PK\3\4", 4))
        SL_TRY(sl_pytorch_open_zip(shard, error));
    if (shard->archive || (!safetensors && start[0] == 0x80))
        return sl_pytorch_list(shard, inventory, error);
    return sl_safetensors_list(shard, inventory, error);
}

static int by_name(const void *left, const void *right) {
    return strcmp(((const sl_stored_tensor *)left)->name, ((const sl_stored_tensor *)right)->name);
}

static sl_status sort_entries(sl_inventory *inventory, sl_error *error) {
    sl_entry *entries = inventory->entries;
    assert(entries); /* a file without tensors has been refused */
    qsort(entries, (size_t)inventory->count, sizeof *entries, by_name);
    for (int i = 1; i < inventory->count; i++)
        if (by_name(&entries[i - 1], &entries[i]) == 0)
            return sl_fail(error, SL_BAD_MODEL, "tensor %s is stored twice, in %s and %s",
                           entries[i].tensor.name, entries[i - 1].extent.shard->file.name,
                           entries[i].extent.shard->file.name);
    return SL_OK;
}

static sl_status list_shards(sl_inventory *inventory, const char *folder, const char *file, sl_error *error) {
    json_t *names;
    sl_status status = SL_OK;
    SL_TRY(sl_weights_shards(folder, file, &names, error));
    for (void *at = json_object_iter(names); at && status == SL_OK; at = json_object_iter_next(names, at))
        status = list_shard(inventory, folder, json_object_iter_key(at), error);
    json_decref(names);
    return status;
}

static sl_status list_marian(sl_inventory *inventory, const char *folder, const char *file, sl_error *error) {
    sl_shard *shard = add_shard(inventory, file);
    if (!shard)
        return sl_no_memory(error);
    SL_TRY(sl_gzip_open(folder, shard->file.name, SL_FIREFOX_MAX_MODEL, &shard->file, error));
    return sl_marian_list(shard, inventory, error);
}

typedef sl_status lister(sl_inventory *inventory, const char *folder, const char *file, sl_error *error);

static sl_status open_with(lister *list, const char *folder, const char *file, sl_weights **weights,
                           sl_error *error) {
    sl_weights *made = calloc(1, sizeof *made);
    if (made)
        made->band = SL_NEW(&made->inventory.arena, band, 1);
    sl_status status = made && made->band ? list(&made->inventory, folder, file, error) : sl_no_memory(error);
    if (status == SL_OK)
        status = sort_entries(&made->inventory, error);
    *weights = status == SL_OK ? made : NULL;
    if (status != SL_OK)
        sl_weights_close(made);
    return status;
}

sl_status sl_weights_open(const char *folder, sl_weights **weights, sl_error *error) {
    const char *file = sl_weights_file_in(folder);
    *weights = NULL;
    if (!file)
        return sl_fail(error, SL_BAD_MODEL,
                       "the weights are missing: no model.safetensors or pytorch_model.bin");
    return open_with(list_shards, folder, file, weights, error);
}

sl_status sl_weights_open_marian(const char *folder, const char *name, sl_weights **weights,
                                 sl_error *error) {
    return open_with(list_marian, folder, name, weights, error);
}

void sl_weights_close(sl_weights *weights) {
    if (!weights)
        return;
    for (sl_shard *shard = weights->inventory.shards; shard; shard = shard->next) {
        if (shard->archive)
            zip_discard(shard->archive);
        if (shard->file.descriptor >= 0)
            close(shard->file.descriptor);
    }
    if (weights->band)
        free(weights->band->values);
    free(weights->inventory.entries);
    sl_arena_free(&weights->inventory.arena);
    free(weights);
}

void sl_weights_watch(sl_weights *weights, sl_download_progress *progress, void *user) {
    weights->progress = progress;
    weights->user = user;
}

const sl_stored_tensor *sl_weights_at(const sl_weights *weights, int index) {
    return index < weights->inventory.count ? &weights->inventory.entries[index].tensor : NULL;
}

const sl_stored_tensor *sl_weights_find(const sl_weights *weights, const char *name) {
    return bsearch(&(sl_stored_tensor){.name = name}, weights->inventory.entries,
                   (size_t)weights->inventory.count, sizeof(sl_entry), by_name);
}

bool sl_weights_readable(const sl_stored_tensor *tensor) {
    const sl_entry *entry = (const sl_entry *)tensor;
    return entry->type->readable && (entry->contiguous || tensor->rank <= 2);
}

/* Elements of a storage at equal distances, and where they go. */
typedef struct {
    int64_t first, stride, count;
    float *out;
    int64_t out_stride;
} run;

static void widen(sl_element element, const uint16_t *halves, run part) {
    for (int64_t i = 0; i < part.count; i++) {
        int64_t at = i * part.stride;
        part.out[i * part.out_stride] =
            element == SL_F32   ? sl_float_from_bits(halves[2 * at] | (uint32_t)halves[2 * at + 1] << 16)
            : element == SL_F16 ? sl_float_from_f16(halves[at])
                                : sl_float_from_bf16(halves[at]);
    }
}

static void divide(const int8_t *bytes, float divisor, run part) {
    for (int64_t i = 0; i < part.count; i++)
        part.out[i * part.out_stride] = (float)bytes[i * part.stride] / divisor;
}

static sl_status read_run(const sl_entry *entry, run whole, sl_error *error) {
    int64_t size = entry->type->size;
    if (entry->tensor.element == SL_F32 && whole.stride == 1 && whole.out_stride == 1)
        return sl_extent_read(entry->extent, whole.first * size, (size_t)(whole.count * size), whole.out,
                              error);
    uint16_t chunk[CHUNK_BYTES / 2];
    int64_t most = SL_MAX(1, CHUNK_BYTES / size / SL_MAX(1, whole.stride));
    for (int64_t done = 0; done < whole.count; done += most) {
        run part = {whole.first + done * whole.stride, whole.stride, SL_MIN(most, whole.count - done),
                    whole.out + done * whole.out_stride, whole.out_stride};
        size_t bytes = (size_t)(((part.count - 1) * part.stride + 1) * size);
        SL_TRY(sl_extent_read(entry->extent, part.first * size, bytes, chunk, error));
        if (entry->tensor.element == SL_I8)
            divide((const int8_t *)chunk, entry->tensor.divisor, part);
        else
            widen(entry->tensor.element, chunk, part);
    }
    return SL_OK;
}

static int64_t columns_of(const sl_entry *entry) {
    return entry->tensor.rank == 2 ? entry->tensor.shape[1] : 1;
}

/* Gathers the rows from the one that holds element `first`, along whichever axis is closer in the file. */
static sl_status gather_band(band *rows, const sl_entry *entry, int64_t first, sl_error *error) {
    int64_t columns = columns_of(entry), down = entry->strides[0], across = entry->strides[1];
    int64_t top = first / columns;
    int64_t height = SL_MIN(entry->tensor.shape[0] - top, SL_MAX(1, BAND_ELEMENTS / columns));
    free(rows->values);
    *rows = (band){.first = top * columns, .count = height * columns};
    rows->values = malloc((size_t)rows->count * sizeof(float));
    if (!rows->values)
        return sl_no_memory(error);
    if (down < across || columns == 1)
        for (int64_t i = 0; i < columns; i++)
            SL_TRY(read_run(entry, (run){top * down + i * across, down, height, rows->values + i, columns},
                            error));
    else
        for (int64_t i = 0; i < height; i++)
            SL_TRY(read_run(entry, (run){(top + i) * down, across, columns, rows->values + i * columns, 1},
                            error));
    rows->entry = entry;
    return SL_OK;
}

static sl_status read_strided(band *rows, const sl_entry *entry, int64_t first, int64_t count, float *out,
                              sl_error *error) {
    for (int64_t at = first, taken = 1; at < first + count; at += taken) {
        if (count <= FEW_ELEMENTS) {
            int64_t columns = columns_of(entry);
            int64_t place = at / columns * entry->strides[0] + at % columns * entry->strides[1];
            SL_TRY(read_run(entry, (run){place, 1, 1, out + (at - first), 1}, error));
            continue;
        }
        if (rows->entry != entry || at < rows->first || at >= rows->first + rows->count)
            SL_TRY(gather_band(rows, entry, at, error));
        taken = SL_MIN(first + count, rows->first + rows->count) - at;
        memcpy(out + (at - first), rows->values + (at - rows->first), (size_t)taken * sizeof *out);
    }
    return SL_OK;
}

static bool holds_nan(const float *values, int64_t count) {
    bool found = false;
    for (int64_t i = 0; i < count; i++)
        found |= isnan(values[i]) != 0;
    return found;
}

static sl_status check_wanted(const sl_weights *weights, const sl_entry *entry, sl_error *error) {
    if (weights->progress && !weights->progress(weights->user, entry->extent.shard->file.name, 0, 0))
        return sl_fail(error, SL_CANCELLED, "the load was cancelled");
    return SL_OK;
}

sl_status sl_weights_read_bytes(const sl_weights *weights, const sl_stored_tensor *tensor, int64_t first,
                                int64_t count, void *out, sl_error *error) {
    const sl_entry *entry = (const sl_entry *)tensor;
    assert(first >= 0 && count >= 0 && count <= tensor->count - first);
    SL_TRY(check_wanted(weights, entry, error));
    return sl_extent_read(entry->extent, first, (size_t)count, out, error);
}

sl_status sl_weights_read(const sl_weights *weights, const sl_stored_tensor *tensor, int64_t first,
                          int64_t count, float *out, sl_error *error) {
    const sl_entry *entry = (const sl_entry *)tensor;
    const char *file = entry->extent.shard->file.name;
    assert(first >= 0 && count >= 0 && count <= tensor->count - first);
    SL_TRY(check_wanted(weights, entry, error));
    if (!sl_weights_readable(tensor))
        return sl_fail(error, SL_BAD_MODEL,
                       "%s: tensor %s is %s%s; weights must be F32, F16 or BF16 matrices", file, tensor->name,
                       entry->type->safetensors, entry->contiguous ? "" : " with strides");
    SL_TRY(entry->contiguous ? read_run(entry, (run){first, 1, count, out, 1}, error)
                             : read_strided(weights->band, entry, first, count, out, error));
    if (holds_nan(out, count))
        return sl_fail(error, SL_BAD_MODEL, "%s: tensor %s holds a value that is not a number", file,
                       tensor->name);
    return SL_OK;
}
