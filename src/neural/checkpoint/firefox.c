#include "neural/checkpoint/firefox.h"

#include <ctype.h>
#include <dirent.h>
#include <fnmatch.h>
#include <string.h>
#include <strings.h>

#define MODEL_PATTERN "model.*.bin?(.gz)"
#define LETTERS "abcdefghijklmnopqrstuvwxyz"

/* Two or three letters, and perhaps a script. Mozilla writes the script in small letters. */
static bool read_language(const char *text, size_t length, char code[static 32]) {
    snprintf(code, 32, "%.*s", (int)length, text);
    for (char *at = code; *at; at++)
        *at = *at == '-' ? '_' : (char)tolower((unsigned char)*at);
    size_t letters = strspn(code, LETTERS);
    char *script = code + letters + 1;
    if (letters < 2 || letters > 3)
        return false;
    if (code[letters] != '_' || strspn(script, LETTERS) != 4 || script[4])
        return !code[letters];
    *script = (char)toupper((unsigned char)*script);
    return true;
}

static bool split_at(const char *text, size_t at, sl_firefox_pair *pair) {
    const char *rest = text + at + (text[at] == '-');
    return read_language(text, at, pair->source) && read_language(rest, strlen(rest), pair->target) &&
           strcmp(pair->source, pair->target) != 0;
}

/* Where nothing stands between the two codes, one is English or both have two letters. */
bool sl_firefox_pair_parse(const char *text, sl_firefox_pair *pair) {
    size_t length = strlen(text);
    for (const char *dash = text; (dash = strchr(dash, '-')); dash++)
        if (split_at(text, (size_t)(dash - text), pair))
            return true;
    if (length < 4 || strchr(text, '-'))
        return false;
    return ((length == 4 || !strncasecmp(text, "en", 2)) && split_at(text, 2, pair)) ||
           (!strcasecmp(text + length - 2, "en") && split_at(text, length - 2, pair));
}

static size_t length_without_gz(const char *name) {
    return strlen(name) - (fnmatch("*.gz", name, FNM_CASEFOLD) == 0 ? 3 : 0);
}

/* How many files match, a file and its gzipped copy counting once, up to 2. `name` gets the first. */
static int find_matching(const char *folder, const char *pattern, char name[static NAME_MAX + 1]) {
    DIR *listing = opendir(folder);
    int found = 0;
    for (const struct dirent *entry; listing && found < 2 && (entry = readdir(listing));) {
        if (fnmatch(pattern, entry->d_name, FNM_EXTMATCH | FNM_CASEFOLD) != 0)
            continue;
        size_t length = length_without_gz(entry->d_name);
        bool twin = found && length == length_without_gz(name) && !strncmp(name, entry->d_name, length);
        if (!found || (twin && !entry->d_name[length]))
            snprintf(name, NAME_MAX + 1, "%s", entry->d_name);
        found += !twin;
    }
    if (listing)
        closedir(listing);
    return found;
}

bool sl_firefox_is_in(const char *folder) {
    char name[NAME_MAX + 1];
    return find_matching(folder, MODEL_PATTERN, name) > 0;
}

static sl_status find_one(const char *folder, const char *start, const char *ending,
                          char name[static NAME_MAX + 1], sl_error *error) {
    int found = find_matching(folder, sl_path_of("%s.*.%s?(.gz)", start, ending).text, name);
    if (!found)
        return sl_fail(error, SL_BAD_MODEL, "%s.PAIR.%s is missing", start, ending);
    if (found > 1)
        return sl_fail(
            error, SL_BAD_MODEL,
            "the folder holds several files named %s.*.%s; give each direction a folder of its own", start,
            ending);
    return SL_OK;
}

sl_status sl_firefox_find(const char *folder, sl_firefox_files *files, sl_error *error) {
    SL_TRY(find_one(folder, "model", "bin", files->model, error));
    const char *pair = files->model + strlen("model.");
    if (!sl_firefox_pair_parse(sl_path_of("%.*s", (int)strcspn(pair, "."), pair).text, &files->pair))
        return sl_fail(error, SL_BAD_MODEL,
                       "%s does not name its direction; name it like model.enpt.intgemm.alphas.bin",
                       files->model);
    bool two = find_matching(folder, "@(src|trg)vocab.*.spm?(.gz)", files->vocabularies[0]) > 0;
    SL_TRY(find_one(folder, two ? "srcvocab" : "vocab", "spm", files->vocabularies[0], error));
    return find_one(folder, two ? "trgvocab" : "vocab", "spm", files->vocabularies[1], error);
}
