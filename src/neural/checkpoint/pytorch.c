/* The two forms of torch.save: a zip of one pickle and its storages, and the legacy run of five pickles
 * followed by the storages. Both pickle a tensor as a view of a storage that is named by a key. */
#include "base/numbers.h"
#include "neural/checkpoint/pickle.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    MAX_PICKLE_BYTES = 8 << 20,
    MAX_VALUE_BYTES = 64 << 20,
};

typedef struct {
    const char *key;
    const sl_number_type *type;
    int64_t bytes;
    int64_t offset; /* in a legacy file; 0 until it is found */
} storage;

typedef struct {
    sl_claim claim;
    storage storage;
} view;

typedef struct {
    const sl_shard *shard;
    sl_budget budget;
    sl_arena arena;
    view *views; /* sorted by the key of their storage */
    int count;
} listing;

static bool read_storage(const sl_py *value, storage *out) {
    if (value->kind != SL_PY_STORAGE || value->count < 5)
        return false;
    const sl_py *type = value->items[1], *key = value->items[2], *count = value->items[4];
    if (type->kind != SL_PY_GLOBAL || key->kind != SL_PY_STRING || strnlen(key->text, 65) > 64 ||
        count->kind != SL_PY_INTEGER || (value->count > 5 && value->items[5]->kind != SL_PY_NONE))
        return false;
    *out = (storage){.key = key->text, .type = sl_number_type_find(type->text)};
    return out->type && count->integer >= 0 &&
           !__builtin_mul_overflow(count->integer, out->type->size, &out->bytes);
}

static bool read_sizes(const sl_py *tuple, int64_t sizes[4]) {
    for (int i = 0; tuple->kind == SL_PY_TUPLE && i < SL_MIN(tuple->count, 4); i++) {
        if (tuple->items[i]->kind != SL_PY_INTEGER)
            return false;
        sizes[i] = tuple->items[i]->integer;
    }
    return tuple->kind == SL_PY_TUPLE;
}

/* A seventh argument would say that the stored values are to be negated or conjugated. */
static bool read_view(const char *name, const sl_py *tensor, view *out) {
    if (tensor->count != 6 || !read_storage(tensor->items[0], &out->storage))
        return false;
    const sl_py *first = tensor->items[1], *shape = tensor->items[2], *strides = tensor->items[3];
    out->claim = (sl_claim){.name = name,
                            .type = out->storage.type,
                            .rank = (size_t)shape->count,
                            .strided = true,
                            .first = first->integer};
    return first->kind == SL_PY_INTEGER && read_sizes(shape, out->claim.shape) &&
           read_sizes(strides, out->claim.strides) && shape->count == strides->count;
}

static int by_key(const void *left, const void *right) {
    return strcmp(((const view *)left)->storage.key, ((const view *)right)->storage.key);
}

static sl_status read_views(listing *list, const sl_py *state, sl_error *error) {
    const char *file = list->shard->file.name;
    int pairs = state->kind == SL_PY_DICT ? state->count / 2 : 0;
    list->views = SL_NEW(&list->arena, view, pairs);
    if (!list->views)
        return sl_no_memory(error);
    for (int i = 0; i < pairs; i++) {
        const sl_py *name = state->items[2 * i], *value = state->items[2 * i + 1];
        if (name->kind == SL_PY_STRING && value->kind == SL_PY_TENSOR &&
            !read_view(name->text, value, &list->views[list->count++]))
            return sl_fail(error, SL_BAD_MODEL, "%s: tensor %s is malformed", file, name->text);
    }
    if (!list->count)
        return sl_fail(error, SL_BAD_MODEL, "%s is not a state dict: it holds no named tensor", file);
    qsort(list->views, (size_t)list->count, sizeof *list->views, by_key);
    return SL_OK;
}

static sl_status read_pickle_bytes(listing *list, sl_extent extent, sl_pickle *pickle, sl_error *error) {
    size_t length = (size_t)SL_MIN(extent.bytes, MAX_PICKLE_BYTES);
    uint8_t *bytes = SL_NEW(&list->arena, uint8_t, length);
    *pickle = (sl_pickle){list->shard->file.name, bytes, length, 0, &list->arena};
    return bytes ? sl_extent_read(extent, 0, length, bytes, error) : sl_no_memory(error);
}

static sl_status bad_storage(const listing *list, const view *tensor, sl_error *error) {
    return sl_fail(error, SL_BAD_MODEL,
                   "%s: the storage of tensor %s is missing, cut short or of another size",
                   list->shard->file.name, tensor->claim.name);
}

/* ---- zip ---- */

/* Members lie in one folder, of any name. False when it is absent or compressed, which PyTorch's never are.
 */
static bool find_member(const sl_shard *shard, const char *folder, const char *name, sl_extent *extent) {
    const char *first = zip_get_name(shard->archive, 0, ZIP_FL_ENC_RAW);
    zip_stat_t facts;
    if (!first)
        return false;
    sl_path path = sl_path_of("%.*s/%s%s", (int)strcspn(first, "/"), first, folder, name);
    if (zip_stat(shard->archive, path.text, 0, &facts) != 0 || facts.comp_method != ZIP_CM_STORE ||
        facts.size > (uint64_t)shard->file.size)
        return false;
    if (facts.comp_size != facts.size) /* libzip 1.7 crashes when it seeks in such a member */
        return false;
    *extent = (sl_extent){shard, (int64_t)facts.index, 0, (int64_t)facts.size};
    return true;
}

static sl_status list_archive(listing *list, sl_inventory *inventory, sl_error *error) {
    const sl_shard *shard = list->shard;
    sl_extent extent;
    sl_pickle pickle;
    const sl_py *state;
    if (find_member(shard, "", "byteorder", &extent) && extent.bytes != sizeof "little" - 1)
        return sl_fail(error, SL_BAD_MODEL, "%s was saved on a big-endian machine", shard->file.name);
    if (!find_member(shard, "", "data.pkl", &extent))
        return sl_fail(error, SL_BAD_MODEL, "%s is a zip without PyTorch's uncompressed data.pkl",
                       shard->file.name);
    SL_TRY(read_pickle_bytes(list, extent, &pickle, error));
    SL_TRY(sl_pickle_read(&pickle, &state, error));
    SL_TRY(read_views(list, state, error));
    for (view *tensor = list->views; tensor < list->views + list->count; tensor++) {
        if (!find_member(shard, "data/", tensor->storage.key, &tensor->claim.storage) ||
            tensor->claim.storage.bytes != tensor->storage.bytes)
            return bad_storage(list, tensor, error);
        SL_TRY(sl_inventory_add(inventory, &tensor->claim, error));
    }
    return SL_OK;
}

/* ---- legacy ---- */

/* A storage follows its count of elements. Moves `at` past the one of this key. */
static sl_status place_storage(listing *list, const sl_py *key, int64_t *at, sl_error *error) {
    const sl_model_file *file = &list->shard->file;
    view *found = key->kind != SL_PY_STRING ? NULL
                                            : bsearch(&(view){.storage.key = key->text}, list->views,
                                                      (size_t)list->count, sizeof *found, by_key);
    if (!found || found->storage.offset)
        return sl_fail(error, SL_BAD_MODEL, "%s lists a storage twice, or one that no tensor uses",
                       file->name);
    int64_t count, bytes = found->storage.bytes;
    SL_TRY(sl_model_file_read(file, *at, sizeof count, &count, error));
    *at += (int64_t)sizeof count;
    if (count != bytes / found->storage.type->size || bytes > file->size - *at)
        return bad_storage(list, found, error);
    view *sharer = found;
    while (sharer > list->views && by_key(sharer - 1, found) == 0)
        sharer--;
    for (; sharer < list->views + list->count && by_key(sharer, found) == 0; sharer++)
        sharer->storage.offset = sharer->storage.bytes == bytes ? *at : 0;
    *at += bytes;
    return SL_OK;
}

static sl_status list_stream(listing *list, sl_inventory *inventory, sl_error *error) {
    const sl_py *parts[5]; /* magic, version, system, state dict, storage keys */
    sl_pickle pickle;
    SL_TRY(read_pickle_bytes(list, (sl_extent){list->shard, 0, 0, list->shard->file.size}, &pickle, error));
    for (int i = 0; i < SL_COUNT(parts); i++)
        SL_TRY(sl_pickle_read(&pickle, &parts[i], error));
    SL_TRY(read_views(list, parts[3], error));
    int64_t at = (int64_t)pickle.at;
    for (int i = 0; parts[4]->kind == SL_PY_LIST && i < parts[4]->count; i++)
        SL_TRY(place_storage(list, parts[4]->items[i], &at, error));
    for (view *tensor = list->views; tensor < list->views + list->count; tensor++) {
        if (!tensor->storage.offset)
            return bad_storage(list, tensor, error);
        tensor->claim.storage = (sl_extent){list->shard, 0, tensor->storage.offset, tensor->storage.bytes};
        SL_TRY(sl_inventory_add(inventory, &tensor->claim, error));
    }
    return SL_OK;
}

sl_status sl_pytorch_list(const sl_shard *shard, sl_inventory *inventory, sl_error *error) {
    listing list = {.shard = shard, .budget.limit = MAX_VALUE_BYTES};
    list.arena.budget = &list.budget;
    sl_status status = (shard->archive ? list_archive : list_stream)(&list, inventory, error);
    sl_arena_free(&list.arena);
    return status;
}

sl_status sl_pytorch_open_zip(sl_shard *shard, sl_error *error) {
    /* libzip closes the descriptor that it is given, but only when it succeeds. */
    int copy = fcntl(shard->file.descriptor, F_DUPFD_CLOEXEC, 0);
    if (copy < 0)
        return sl_fail(error, SL_IO, "cannot open %s: too many files are open", shard->file.name);
    shard->archive = zip_fdopen(copy, 0, NULL);
    if (!shard->archive) {
        close(copy);
        return sl_fail(error, SL_BAD_MODEL, "%s is cut short or damaged: its zip directory cannot be read",
                       shard->file.name);
    }
    return SL_OK;
}
