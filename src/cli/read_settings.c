/* The sources are read from the strongest to the weakest, and each sets only what is still open. */
#include "cli/read_settings.h"

#include "base/status.h"
#include "cli/flags.h"
#include "cli/folders.h"
#include "server/api/request/tree.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum {
    FILE_VERSION = 1,
    MAX_FILE_BYTES = 1 << 20
};

typedef enum {
    UNSET,
    FLAG,
    VARIABLE,
    SETTINGS_FILE,
} source;

typedef struct {
    sl_settings *settings;
    source sources[SL_MAX_SETTINGS];
    sl_error *error;
} reader;

static sl_status offer(reader *read, const sl_setting *setting, source from, sl_text value,
                       const char *where) {
    source *taken = &read->sources[setting - sl_setting_table];
    if (*taken != UNSET && *taken != from)
        return SL_OK;
    *taken = from;
    return sl_setting_apply(setting, value, where, read->settings, read->error);
}

static sl_text whole(const char *text) {
    return (sl_text){text, strlen(text)};
}

static sl_status read_flags(reader *read, int count, char **arguments) {
    for (int i = 0; i < count; i++) {
        const char *argument = arguments[i];
        if (*argument != '-') {
            SL_TRY(offer(read, sl_setting_find("models", strlen("models")), FLAG, whole(argument), "MODEL"));
            continue;
        }
        int length = (int)strcspn(argument, "=");
        const sl_setting *setting =
            argument[1] == '-' ? sl_setting_find(argument + 2, (size_t)length - 2) : NULL;
        if (!setting)
            return sl_fail(read->error, SL_INVALID, "%.*s is not a flag; searchlight --help lists them",
                           length, argument);
        if (!argument[length] && (i + 1 == count || !strncmp(arguments[i + 1], "--", 2)))
            return sl_fail(read->error, SL_INVALID, "%s needs a value: %s", argument, setting->form);
        char where[64];
        snprintf(where, sizeof where, "--%s", setting->name);
        SL_TRY(offer(read, setting, FLAG, whole(argument[length] ? argument + length + 1 : arguments[++i]),
                     where));
    }
    return SL_OK;
}

static sl_status read_variable(reader *read, const sl_setting *setting) {
    char name[64];
    snprintf(name, sizeof name, "SEARCHLIGHT_%s", setting->name);
    for (char *at = name; *at; at++)
        *at = *at == '-' ? '_' : (char)toupper((unsigned char)*at);
    const char *value = getenv(name);
    while (value && *value) {
        bool by_commas = setting->kind == SL_SETTING_LIST && !setting->separators;
        size_t length = by_commas ? strcspn(value, ",") : strlen(value);
        SL_TRY(offer(read, setting, VARIABLE, (sl_text){value, length}, name));
        value += length + (value[length] == ',');
    }
    return SL_OK;
}

static sl_status read_file_value(reader *read, const sl_setting *setting, const json_t *value,
                                 const char *where) {
    if (json_is_string(value) && strlen(json_string_value(value)) == json_string_length(value))
        return offer(read, setting, SETTINGS_FILE, whole(json_string_value(value)), where);
    bool textual = setting->kind == SL_SETTING_TEXT || setting->kind == SL_SETTING_LIST;
    if (textual || !(json_is_number(value) || json_is_boolean(value)))
        return sl_fail(read->error, SL_INVALID, "%s must be %s", where,
                       setting->kind == SL_SETTING_LIST                ? "a string or an array of strings"
                       : textual || setting->kind == SL_SETTING_CHOICE ? "a string"
                                                                       : "a number");
    char number[32];
    snprintf(number, sizeof number, "%.16g", json_number_value(value));
    const char *text = json_is_number(value) ? number : json_is_true(value) ? "true" : "false";
    return offer(read, setting, SETTINGS_FILE, whole(text), where);
}

static sl_status read_file_entry(reader *read, const char *key, const json_t *value) {
    char where[sizeof read->error->detail / 2];
    snprintf(where, sizeof where, "%s: \"%s\"", read->settings->config, key);
    const sl_setting *setting = sl_setting_find(key, strlen(key));
    if (!setting || !strcmp(setting->name, "config"))
        return sl_fail(read->error, SL_INVALID,
                       "%s is not a setting for this file; searchlight --help lists them", where);
    if (read->sources[setting - sl_setting_table] == SETTINGS_FILE)
        return sl_fail(read->error, SL_INVALID, "%s is set twice, in two spellings; keep one", where);
    if (json_is_null(value))
        return SL_OK;
    if (setting->kind != SL_SETTING_LIST || !json_is_array(value))
        return read_file_value(read, setting, value, where);
    for (size_t i = 0; i < json_array_size(value); i++)
        SL_TRY(read_file_value(read, setting, json_array_get(value, i), where));
    return SL_OK;
}

static sl_status read_file_object(reader *read, json_t *root) {
    const char *path = read->settings->config, *key;
    if (!json_is_object(root))
        return sl_fail(read->error, SL_INVALID, "%s must hold one JSON object", path);
    json_t *value = json_object_get(root, "version");
    if (value && json_number_value(value) != FILE_VERSION)
        return sl_fail(read->error, SL_INVALID,
                       "%s: \"version\" must be the number %d; a later one needs a later release", path,
                       FILE_VERSION);
    json_object_foreach(root, key, value) {
        if (strcmp(key, "version") != 0)
            SL_TRY(read_file_entry(read, key, value));
    }
    return SL_OK;
}

static sl_status slurp(const char *path, sl_arena *arena, sl_text *text, sl_error *error) {
    char *bytes = sl_arena_alloc(arena, MAX_FILE_BYTES + 1, 1);
    if (!bytes)
        return sl_no_memory(error);
    FILE *file = fopen(path, "re");
    *text = (sl_text){bytes, file ? fread(bytes, 1, MAX_FILE_BYTES + 1, file) : 0};
    int cause = !file || ferror(file) ? errno : text->length > MAX_FILE_BYTES ? EFBIG : 0;
    if (file)
        fclose(file);
    return cause ? sl_fail(error, SL_IO, "cannot read the settings file %s: %s", path, strerror(cause))
                 : SL_OK;
}

static sl_status read_file(reader *read, sl_arena *scratch) {
    const char *path = read->settings->config;
    sl_text text;
    json_t *root = NULL;
    SL_TRY(slurp(path, scratch, &text, read->error));
    SL_TRY(sl_tree_parse(text, path, SL_DEFAULT_LIMITS.tree_bytes, scratch, &(sl_account){0}, &root,
                         read->error));
    return read_file_object(read, root);
}

/* Consumes `folder`. */
static sl_status default_to(const char **setting, char *folder, reader *read) {
    if (!*setting && folder)
        *setting = sl_arena_copy(&read->settings->arena, folder, strlen(folder));
    bool lost = folder && !*setting;
    free(folder);
    return lost ? sl_no_memory(read->error) : SL_OK;
}

sl_status sl_settings_read(int count, char **arguments, sl_settings *settings, sl_error *error) {
    *settings = sl_default_settings();
    reader read = {.settings = settings, .error = error};
    SL_TRY(read_flags(&read, count, arguments));
    for (const sl_setting *setting = sl_setting_table; setting->name; setting++)
        SL_TRY(read_variable(&read, setting));
    sl_arena scratch = {0};
    sl_status status = settings->config ? read_file(&read, &scratch) : SL_OK;
    sl_arena_free(&scratch);
    SL_TRY(status);
    SL_TRY(default_to(&settings->data_dir, sl_default_data_dir(), &read));
    return default_to(&settings->profile_dir, sl_default_profile_dir(), &read);
}

sl_load_options sl_settings_load_options(const sl_settings *settings) {
    return (sl_load_options){.precision = (sl_precision)settings->precision,
                             .bundled_folder = settings->data_dir,
                             .ignored_settings = settings->ignored_settings.items,
                             .ignored_setting_count = settings->ignored_settings.count,
                             .catalogue = settings->catalogue};
}
