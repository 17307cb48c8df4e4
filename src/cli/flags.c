#include "cli/flags.h"

#include "base/numbers.h"
#include "base/status.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define FIELD(name) offsetof(sl_settings, name)
#define TEXT(name, form, field, help)                                                                        \
    { name, SL_SETTING_TEXT, form, FIELD(field), 0, 0, help, NULL, NULL }
#define LIST(name, form, field, valid, help)                                                                 \
    { name, SL_SETTING_LIST, form, FIELD(field), 0, 0, help, valid, NULL }
#define WORDS(name, form, field, help)                                                                       \
    { name, SL_SETTING_LIST, form, FIELD(field), 0, 0, help, NULL, ", \t\r\n" }
#define CHOICE(name, words, field, help)                                                                     \
    { name, SL_SETTING_CHOICE, words, FIELD(field), 0, 0, help, NULL, NULL }
#define NUMBER(name, field, low, high, help)                                                                 \
    { name, SL_SETTING_NUMBER, "N", FIELD(field), low, high, help, NULL, NULL }
#define SIZE(name, field, low, high, help)                                                                   \
    { name, SL_SETTING_SIZE, "SIZE", FIELD(field), low, high, help, NULL, NULL }

#define MIB (INT64_C(1) << 20)
#define GIB (INT64_C(1) << 30)
#define PLENTY INT64_C(1000000000000000)
#define YEAR 31536000

const sl_setting sl_setting_table[] = {
    LIST("models", "MODEL", models, NULL, "the same as a MODEL argument"),
    WORDS("languages", "en,pt,...|all", languages, "fetch and serve Firefox's models among these"),
    TEXT("catalogue", "URL", catalogue, "a mirror of Mozilla's list of those models"),
    TEXT("try-model", "MODEL", try_model, "with no MODEL, served before the bundled ones if it can be had"),
    TEXT("config", "FILE", config, "a JSON file of settings"),
    TEXT("host", "ADDRESS", server.host, "where to listen"),
    NUMBER("port", server.port, 0, 65535, "0 takes any free port"),
    NUMBER("threads", server.threads, 0, 1024, "for the models; 0 is one for each usable core"),
    CHOICE("precision", "float32|int8|auto", precision, "auto is int8 for Firefox's models, else float32"),
    LIST("ignore-setting", "NAME", ignored_settings, NULL,
         "a generation setting to serve a model without, such as do_sample"),
    TEXT("data-dir", "FOLDER", data_dir, "the bundled models and shipped alignment profiles"),
    TEXT("profile-dir", "FOLDER", profile_dir, "your own alignment profiles"),
    LIST("cors-origin", "URL", server.access.origins, sl_is_origin,
         "a site whose pages may call; or *, or null"),
    LIST("allow-host", "NAME", server.access.hosts, sl_is_host,
         "a Host name to accept besides localhost; or *"),
    TEXT("api-key", "KEY", server.access.api_key, "demanded by routes that compute; best set by variable"),
    CHOICE("log-format", "text|json", log_format, "of the lines on standard error"),
    CHOICE("log-requests", "false|true", log_requests, "write a line for each request"),
    SIZE("total-memory", total_memory, 0, PLENTY, "for the whole daemon; 0 asks the cgroup and the machine"),
    SIZE("model-memory", model_memory, 0, PLENTY, "for weights; models then load on first use and give way"),
    SIZE("max-memory", server.limits.memory, 0, PLENTY, "for requests; 0 is half of what the weights leave"),
    NUMBER("max-queue", server.limits.queue, 1, 1000000, "requests waiting for a worker"),
    NUMBER("max-connections", server.max_connections, 1, 1000000, "past it the longest idle one is closed"),
    SIZE("max-body-bytes", server.limits.body_bytes, 1, GIB, "of a request"),
    SIZE("max-tree-bytes", server.limits.tree_bytes, 1, PLENTY, "of a body once parsed"),
    NUMBER("max-items", server.limits.items, 1, 10000000, "texts in a request"),
    NUMBER("max-sentences", server.limits.sentences, 1, 10000000, "sentences in a request"),
    NUMBER("max-request-tokens", server.limits.request_tokens, 1, 1000000000, "tokens in a request"),
    NUMBER("max-sequence-tokens", server.limits.sequence_tokens, 1, 16384,
           "tokens on one side of a sentence"),
    NUMBER("max-beam", server.limits.beam, 1, 256, "the largest beam_size"),
    NUMBER("max-candidates", server.limits.candidates, 1, 4096, "candidates listed at a step"),
    NUMBER("max-edits", server.limits.edits, 1, 1000000, "edits in a request"),
    NUMBER("max-reply-numbers", server.limits.reply_numbers, 1, 2000000000, "numbers in a reply"),
    NUMBER("max-picture-cells", server.limits.picture_cells, 1, 10000000, "cells in a picture"),
    NUMBER("max-attend-width", server.limits.attend_width, 1, 1000000, "of a vector for /v1/attend"),
    NUMBER("max-attend-operations", server.limits.attend_operations, 1, PLENTY, "its multiply-adds"),
    NUMBER("max-explain-operations", server.limits.explain_operations, 1, PLENTY,
           "multiply-adds in a request to /v1/explain or /v1/heads"),
    NUMBER("upload-seconds", server.limits.upload_seconds, 1, YEAR, "to send a request"),
    NUMBER("compute-seconds", server.limits.compute_seconds, 1, YEAR, "to wait for a worker and be computed"),
    NUMBER("read-seconds", server.limits.read_seconds, 1, YEAR, "to read a reply"),
    NUMBER("idle-seconds", server.idle_seconds, 1, YEAR, "that a connection may stay open between requests"),
    NUMBER("drain-delay", server.drain_delay, 0, 3600,
           "seconds to go on serving after SIGTERM, while not ready"),
    {0},
};
_Static_assert(SL_COUNT(sl_setting_table) <= SL_MAX_SETTINGS, "raise SL_MAX_SETTINGS");

sl_settings sl_default_settings(void) {
    return (sl_settings){.precision = SL_AUTO_PRECISION,
                         .log_requests = true,
                         .server = {.host = "127.0.0.1",
                                    .port = 8080,
                                    .max_connections = 4096,
                                    .idle_seconds = 75,
                                    .limits = SL_DEFAULT_LIMITS}};
}

const sl_setting *sl_setting_find(const char *name, size_t length) {
    for (const sl_setting *setting = sl_setting_table; setting->name; setting++) {
        size_t at = 0;
        while (at < length && setting->name[at] &&
               setting->name[at] == (name[at] == '_' ? '-' : tolower((unsigned char)name[at])))
            at++;
        if (at == length && !setting->name[at])
            return setting;
    }
    return NULL;
}

/* kB, MB and GB count in thousands; K, Ki, KiB and their like in 1,024s. 0 for no unit that we know. */
static double unit_size(const char *unit) {
    if (!*unit || !strcasecmp(unit, "B"))
        return 1;
    const char *prefixes = "kmgt", *prefix = strchr(prefixes, tolower((unsigned char)*unit++));
    bool binary = !*unit || !strcasecmp(unit, "i") || !strcasecmp(unit, "iB");
    if (!prefix || (!binary && strcasecmp(unit, "B") != 0))
        return 0;
    return pow(binary ? 1024 : 1000, (double)(prefix - prefixes + 1));
}

static sl_status read_number(const sl_setting *setting, const char *text, const char *where, int64_t *value,
                             sl_error *error) {
    bool size = setting->kind == SL_SETTING_SIZE;
    char *end;
    double number = strtod(text, &end), unit = size ? unit_size(end + strspn(end, " ")) : !*end;
    /* "1.000" may mean a thousand, so a point needs a unit to be read as a decimal point. */
    bool clear = unit > 1 || (!strchr(text, '.') && number == floor(number));
    number = floor(number * unit);
    if (!isdigit((unsigned char)*text) || unit == 0 || !clear || number < (double)setting->minimum ||
        number > (double)setting->maximum)
        return sl_fail(error, SL_INVALID, "%s must be %s from %" PRId64 " to %" PRId64 ", not \"%s\"", where,
                       size ? "a size, such as 4096, 64MiB or 2GB," : "a whole number", setting->minimum,
                       setting->maximum, text);
    *value = (int64_t)number;
    return SL_OK;
}

static sl_status read_choice(const sl_setting *setting, const char *text, const char *where, int64_t *value,
                             sl_error *error) {
    int64_t index = 0;
    for (const char *word = setting->form; *word; index++) {
        size_t length = strcspn(word, "|");
        if (length == strlen(text) && !strncasecmp(word, text, length)) {
            *value = index;
            return SL_OK;
        }
        word += length + (word[length] == '|');
    }
    return sl_fail(error, SL_INVALID, "%s must be one of %s, not \"%s\"", where, setting->form, text);
}

static sl_status add_to_list(sl_names *list, const char *text, sl_arena *arena, sl_error *error) {
    /* It doubles whenever its length is a power of two. */
    if (!(list->count & (list->count - 1))) {
        const char **items = SL_NEW(arena, const char *, 2 * list->count + 1);
        if (!items)
            return sl_no_memory(error);
        for (int i = 0; i < list->count; i++)
            items[i] = list->items[i];
        list->items = items;
    }
    list->items[list->count++] = text;
    return SL_OK;
}

static sl_status add_words(sl_names *list, char *text, const char *separators, const char *where,
                           sl_arena *arena, sl_error *error) {
    if (!text[strspn(text, separators)])
        return sl_fail(error, SL_INVALID, "%s names nothing; give it a value or leave it out", where);
    for (char *word; (word = strsep(&text, separators));)
        if (*word)
            SL_TRY(add_to_list(list, word, arena, error));
    return SL_OK;
}

static sl_text trimmed(sl_text text) {
    while (text.length && isspace((unsigned char)text.bytes[text.length - 1]))
        text.length--;
    while (text.length && isspace((unsigned char)*text.bytes))
        text = (sl_text){text.bytes + 1, text.length - 1};
    return text;
}

sl_status sl_setting_apply(const sl_setting *setting, sl_text value, const char *where, sl_settings *settings,
                           sl_error *error) {
    value = trimmed(value);
    if (!value.length)
        return sl_fail(error, SL_INVALID, "%s is empty; give it a value or leave it out", where);
    char *text = sl_arena_copy(&settings->arena, value.bytes, value.length);
    if (!text)
        return sl_no_memory(error);
    if (setting->valid && !setting->valid(text))
        return sl_fail(error, SL_INVALID, "%s cannot be \"%s\"; write it like %s, with no path", where, text,
                       setting->valid == sl_is_origin ? "https://example.org:8443" : "example.org");
    void *field = (char *)settings + setting->offset;
    switch (setting->kind) {
    case SL_SETTING_TEXT:
        *(const char **)field = text;
        return SL_OK;
    case SL_SETTING_LIST:
        if (setting->separators)
            return add_words(field, text, setting->separators, where, &settings->arena, error);
        return add_to_list(field, text, &settings->arena, error);
    case SL_SETTING_CHOICE:
        return read_choice(setting, text, where, field, error);
    default:
        return read_number(setting, text, where, field, error);
    }
}

static void print_default(FILE *out, const sl_setting *setting, const void *field) {
    if (setting->kind == SL_SETTING_LIST) {
        fputs(" (may repeat)", out);
    } else if (setting->kind == SL_SETTING_TEXT) {
        if (*(const char *const *)field)
            fprintf(out, " [%s]", *(const char *const *)field);
    } else if (setting->kind == SL_SETTING_CHOICE) {
        const char *word = setting->form;
        for (int64_t skip = *(const int64_t *)field; skip > 0; skip--)
            word += strcspn(word, "|") + 1;
        fprintf(out, " [%.*s]", (int)strcspn(word, "|"), word);
    } else {
        int64_t value = *(const int64_t *)field;
        bool in_mib = setting->kind == SL_SETTING_SIZE && value && value % MIB == 0;
        fprintf(out, " [%" PRId64 "%s]", in_mib ? value / MIB : value, in_mib ? "MiB" : "");
    }
}

void sl_settings_print_help(FILE *out) {
    sl_settings defaults = sl_default_settings();
    for (const sl_setting *setting = sl_setting_table; setting->name; setting++) {
        fprintf(out, "  --%s %-*s %s", setting->name, 27 - (int)strlen(setting->name), setting->form,
                setting->help);
        print_default(out, setting, (const char *)&defaults + setting->offset);
        fputc('\n', out);
    }
}
