/* Reading a tokenizer's files, which are untrusted. */
#include "base/json_load.h"
#include "text/tokenizer/internal.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool locate(const sl_tokenizer_loading *loading, const char *name, char path[PATH_MAX]) {
    errno = ENAMETOOLONG;
    return snprintf(path, PATH_MAX, "%s/%s", loading->folder, name) < PATH_MAX;
}

/* A dangling link counts, so that it is reported and not taken for an optional file left out. */
bool sl_tokenizer_has_file(const sl_tokenizer_loading *loading, const char *name) {
    char path[PATH_MAX];
    struct stat facts;
    return locate(loading, name, path) && lstat(path, &facts) == 0;
}

static sl_status read_all(const sl_tokenizer_loading *loading, const char *name, int file,
                          sl_buffer *contents) {
    struct stat facts;
    if (fstat(file, &facts) != 0 || !S_ISREG(facts.st_mode))
        return sl_tokenizer_refuse(loading, name, "is not a regular file");
    size_t size = (size_t)facts.st_size;
    if (size > SL_TOKENIZER_MAX_FILE)
        return sl_tokenizer_refuse(loading, name, "is larger than the %zu MiB allowed for a tokenizer's file",
                                   SL_TOKENIZER_MAX_FILE >> 20);
    if (size == 0)
        return sl_tokenizer_refuse(loading, name, "is empty; get the file again");
    char *room = sl_buffer_reserve(contents, size);
    if (!room)
        return sl_no_memory(loading->error);
    for (size_t done = 0; done < size;) {
        ssize_t got = read(file, room + done, size - done);
        if (got <= 0)
            return sl_tokenizer_refuse(loading, name, "cannot be read to its end");
        done += (size_t)got;
    }
    sl_buffer_commit(contents, size);
    return SL_OK;
}

sl_status sl_tokenizer_read(const sl_tokenizer_loading *loading, const char *name, sl_buffer *contents) {
    char path[PATH_MAX];
    int file = locate(loading, name, path) ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    if (file < 0)
        return sl_tokenizer_refuse(loading, name, "%s; this model's tokenizer needs the file",
                                   strerror(errno));
    sl_status status = read_all(loading, name, file, contents);
    close(file);
    return status;
}

sl_text sl_tokenizer_without_bom(const sl_buffer *contents) {
    size_t skip = contents->length >= 3 && memcmp(contents->bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    return (sl_text){contents->bytes + skip, contents->length - skip};
}

/* jansson allows no NUL in a key, and M2M100's vocabulary has some. */
static void replace_nul_escapes(sl_buffer *json) {
    for (size_t at = 0; at + 6 <= json->length; at++) {
        if (json->bytes[at] != '\\')
            continue;
        if (!memcmp(json->bytes + at, "\\u0000", 6))
            memcpy(json->bytes + at, SL_NUL_STAND_IN_ESCAPE, 6);
        at++;
    }
}

static sl_status parse(const sl_tokenizer_loading *loading, const char *name, sl_text text, json_t **object) {
    json_error_t problem;
    /* model_max_length is often 10^30, which no integer holds. */
    json_t *parsed;
    SL_TRY(sl_json_load(text, JSON_DECODE_INT_AS_REAL, &parsed, &problem, loading->error));
    if (!parsed)
        return sl_tokenizer_refuse(loading, name, "is not valid JSON (line %d: %s); get the file again",
                                   problem.line, problem.text);
    if (!json_is_object(parsed)) {
        json_decref(parsed);
        return sl_tokenizer_refuse(loading, name, "must hold a JSON object");
    }
    *object = parsed;
    return SL_OK;
}

sl_status sl_tokenizer_read_json(const sl_tokenizer_loading *loading, const char *name, bool required,
                                 json_t **object) {
    *object = NULL;
    if (!required && !sl_tokenizer_has_file(loading, name))
        return SL_OK;
    sl_buffer contents = {0};
    sl_status status = sl_tokenizer_read(loading, name, &contents);
    replace_nul_escapes(&contents);
    if (status == SL_OK)
        status = parse(loading, name, sl_tokenizer_without_bom(&contents), object);
    sl_buffer_free(&contents);
    return status;
}
