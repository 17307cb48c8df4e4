#include "neural/checkpoint/listing.h"

#include "base/numbers.h"
#include "text/language.h"

#include <ctype.h>
#include <math.h>
#include <nettle/base16.h>
#include <nettle/sha2.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    MOST_LANGUAGES = 256,
    LONGEST_PATH = 512,
};

static const char *text_at(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

sl_status sl_listing_check(const json_t *list, sl_error *error) {
    if (!json_is_object(json_object_get(list, "models")) || !*text_at(list, "baseUrl"))
        return sl_fail(error, SL_BAD_MODEL,
                       "the catalogue is not a list of Firefox's models: it lacks \"baseUrl\" or \"models\"");
    return SL_OK;
}

/* NULL when none is released. */
static json_t *best_of(const json_t *entries) {
    static const char *const sizes[] = {"tiny", "base-memory", "base"};
    json_t *best = NULL;
    int best_rank = -1;
    for (size_t i = 0; i < json_array_size(entries); i++) {
        json_t *entry = json_array_get(entries, i);
        int rank = SL_COUNT(sizes);
        while (rank && strcmp(text_at(entry, "architecture"), sizes[rank - 1]) != 0)
            rank--;
        if (!strncmp(text_at(entry, "releaseStatus"), "Release", strlen("Release")) && rank > best_rank) {
            best = entry;
            best_rank = rank;
        }
    }
    return best;
}

static bool stays_below(const char *path) {
    for (const char *at = path; *at; at++)
        if (iscntrl((unsigned char)*at) || *at == '\\')
            return false;
    return *path != '/' && !strstr(path, "://") && !strstr(sl_path_of("/%s/", path).text, "/../");
}

static sl_status read_file(const json_t *files, const char *key, int64_t most, sl_listed_file *file,
                           sl_error *error) {
    const json_t *given = json_object_get(files, key);
    file->path = text_at(given, "path");
    if (!*file->path || strlen(file->path) > LONGEST_PATH)
        return sl_fail(error, SL_BAD_MODEL, "the catalogue gives its \"%s\" no path of 1 to %d bytes", key,
                       LONGEST_PATH);
    if (!stays_below(file->path))
        return sl_fail(
            error, SL_BAD_MODEL,
            "the catalogue gives its \"%s\" the path \"%.100s\", which leaves the catalogue's folder", key,
            file->path);
    double size = json_number_value(json_object_get(given, "uncompressedSize"));
    if (size < 0 || size > (double)most || size != floor(size))
        return sl_fail(error, SL_BAD_MODEL,
                       "the catalogue gives its \"%s\" a size of %.0f bytes; at most %lld MiB is allowed",
                       key, size, (long long)(most >> 20));
    file->size = (int64_t)size;
    const char *checksum = text_at(given, "uncompressedHash");
    if (*checksum && (strlen(checksum) != 64 || strspn(checksum, "0123456789abcdefABCDEF") != 64))
        return sl_fail(error, SL_BAD_MODEL, "the catalogue gives its \"%s\" a checksum that is no SHA-256",
                       key);
    for (int i = 0; checksum[i]; i++)
        file->checksum[i] = (char)tolower((unsigned char)checksum[i]);
    return SL_OK;
}

void sl_listing_digest(const char *const *texts, int count, char digits[static SL_VERSION_DIGITS + 1]) {
    struct sha256_ctx hash;
    uint8_t digest[SL_VERSION_DIGITS / 2];
    sha256_init(&hash);
    for (int i = 0; i < count; i++)
        sha256_update(&hash, strlen(texts[i]) + 1, (const uint8_t *)texts[i]);
    sha256_digest(&hash, sizeof digest, digest);
    base16_encode_update(digits, sizeof digest, digest);
    digits[SL_VERSION_DIGITS] = '\0';
}

static sl_status read_entry(json_t *entry, const sl_firefox_pair *pair, sl_listed_model *model,
                            sl_error *error) {
    const json_t *files = json_object_get(entry, "files");
    bool two = json_is_object(json_object_get(files, "srcVocab")) ||
               json_is_object(json_object_get(files, "trgVocab"));
    const char *dash = strlen(pair->source) + strlen(pair->target) == 4 ? "" : "-";
    *model = (sl_listed_model){.json = entry, .vocabulary_count = two ? 2 : 1};
    SL_TRY(read_file(files, "model", SL_FIREFOX_MAX_MODEL, &model->model, error));
    snprintf(model->model.name, sizeof model->model.name, "model.%s%s%s.intgemm.alphas.bin", pair->source,
             dash, pair->target);
    for (int side = 0; side < model->vocabulary_count; side++) {
        sl_listed_file *file = &model->vocabularies[side];
        const char *prefix = !two ? "" : side ? "trg" : "src";
        SL_TRY(read_file(files, two ? sl_path_of("%sVocab", prefix).text : "vocab", SL_FIREFOX_MAX_VOCABULARY,
                         file, error));
        snprintf(file->name, sizeof file->name, "%svocab.%s%s%s.spm.gz", prefix, pair->source, dash,
                 pair->target);
    }
    const char *marks[] = {*model->model.checksum ? model->model.checksum : model->model.path,
                           model->vocabularies[0].path, model->vocabularies[1].path};
    sl_listing_digest(marks, two ? 3 : 2, model->version);
    return SL_OK;
}

sl_status sl_listing_choose(const json_t *list, const sl_firefox_pair *pair, sl_listed_model *chosen,
                            sl_error *error) {
    const char *key;
    json_t *entries;
    json_object_foreach(json_object_get(list, "models"), key, entries) {
        sl_firefox_pair listed;
        json_t *best = best_of(entries);
        if (best && sl_firefox_pair_parse(key, &listed) && !strcmp(listed.source, pair->source) &&
            !strcmp(listed.target, pair->target))
            return read_entry(best, pair, chosen, error);
    }
    bool has_english = !strcmp(pair->source, "en") || !strcmp(pair->target, "en");
    return sl_fail(error, SL_NOT_FOUND, "the catalogue has no released model from %s to %s%s", pair->source,
                   pair->target, has_english ? "" : "; ask for the two languages, to go through English");
}

/* The released models as a graph of languages. English is the first. */
typedef struct {
    sl_language languages[MOST_LANGUAGES];
    int count;
    bool released[MOST_LANGUAGES][MOST_LANGUAGES], needed[MOST_LANGUAGES][MOST_LANGUAGES];
    bool wanted[MOST_LANGUAGES], reached[MOST_LANGUAGES];
} graph;

enum {
    ENGLISH
};

/* Adds it if it is new. -1 when there is no room. */
static int index_of(graph *known, const char *code) {
    for (int i = 0; i < known->count; i++)
        if (!strcmp(known->languages[i].own, code))
            return i;
    bool added = known->count < MOST_LANGUAGES && sl_language_parse(code, &known->languages[known->count]);
    return added ? known->count++ : -1;
}

static sl_status read_graph(const json_t *list, graph *known, sl_error *error) {
    const char *key;
    json_t *entries;
    index_of(known, "en");
    json_object_foreach(json_object_get(list, "models"), key, entries) {
        sl_firefox_pair pair;
        if (!best_of(entries) || !sl_firefox_pair_parse(key, &pair))
            continue;
        int source = index_of(known, pair.source), target = index_of(known, pair.target);
        if (source < 0 || target < 0)
            return sl_fail(error, SL_BAD_MODEL, "the catalogue has more than %d languages", MOST_LANGUAGES);
        known->released[source][target] = true;
    }
    return known->count > 1 ? SL_OK : sl_fail(error, SL_NOT_FOUND, "the catalogue has no released model");
}

static sl_status refuse_language(const graph *known, const char *code, sl_error *error) {
    sl_error_set(error, SL_NOT_FOUND,
                 "the catalogue has no released model for the language \"%.40s\"; it has", code);
    for (int i = 0; i < known->count; i++)
        sl_error_set(error, SL_NOT_FOUND, "%s %s", error->detail, known->languages[i].own);
    return SL_NOT_FOUND;
}

/* A language named alone is wanted with English. */
static sl_status mark_wanted(graph *known, const char *const *codes, int count, bool *all, sl_error *error) {
    int distinct = 0;
    for (int i = 0; i < count; i++) {
        if (!strcasecmp(codes[i], "all")) {
            *all = true;
            continue;
        }
        const sl_language *found = sl_language_choose(codes[i], known->languages, known->count);
        if (!found)
            return refuse_language(known, codes[i], error);
        distinct += !known->wanted[found - known->languages];
        known->wanted[found - known->languages] = true;
    }
    if (!*all && distinct == known->wanted[ENGLISH])
        return sl_fail(error, SL_INVALID, "name a language besides English, or all");
    known->wanted[ENGLISH] |= distinct == 1;
    return SL_OK;
}

static void mark_route(graph *known, int source, int target) {
    if (known->released[source][target])
        known->needed[source][target] = true;
    else if (known->released[source][ENGLISH] && known->released[ENGLISH][target])
        known->needed[source][ENGLISH] = known->needed[ENGLISH][target] = true;
    else
        return;
    known->reached[source] = known->reached[target] = true;
}

static sl_status mark_routes(graph *known, sl_error *error) {
    for (int source = 0; source < known->count; source++)
        for (int target = 0; target < known->count; target++)
            if (source != target && known->wanted[source] && known->wanted[target])
                mark_route(known, source, target);
    for (int i = known->count - 1; i >= 0; i--)
        if (known->wanted[i] && !known->reached[i])
            return sl_fail(
                error, SL_NOT_FOUND,
                "the catalogue has no route between %s and the other languages, even through English",
                known->languages[i].own);
    return SL_OK;
}

static sl_status plan(const json_t *list, const char *const *codes, int count, graph *known, sl_buffer *pairs,
                      sl_error *error) {
    bool all = false;
    SL_TRY(read_graph(list, known, error));
    SL_TRY(mark_wanted(known, codes, count, &all, error));
    if (!all)
        SL_TRY(mark_routes(known, error));
    for (int source = 0; source < known->count; source++) {
        for (int target = 0; target < known->count; target++) {
            if (!(all ? known->released : known->needed)[source][target])
                continue;
            sl_firefox_pair pair;
            memcpy(pair.source, known->languages[source].own, sizeof pair.source);
            memcpy(pair.target, known->languages[target].own, sizeof pair.target);
            if (!sl_buffer_append(pairs, &pair, sizeof pair))
                return sl_no_memory(error);
        }
    }
    return SL_OK;
}

sl_status sl_listing_plan(const json_t *list, const char *const *languages, int count, sl_buffer *pairs,
                          sl_error *error) {
    graph *known = calloc(1, sizeof *known);
    sl_status status = known ? plan(list, languages, count, known, pairs, error) : sl_no_memory(error);
    free(known);
    return status;
}
