#include "neural/checkpoint/cache.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

const char *sl_variable(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

/* huggingface_hub expands a leading tilde, which a Compose or systemd file leaves as it is. */
static sl_path from_home(const char *path, const char *rest) {
    const char *home = sl_variable("HOME");
    return path[0] == '~' && home ? sl_path_of("%s%s%s", home, path + 1, rest)
                                  : sl_path_of("%s%s", path, rest);
}

sl_path sl_setting_path(const char *name, const char *in_home) {
    const char *own = sl_variable(name), *home = sl_variable("HF_HOME");
    if (own)
        return from_home(own, "");
    if (home)
        return from_home(home, in_home);
    const char *caches = sl_variable("XDG_CACHE_HOME");
    return from_home(caches ? caches : "~/.cache", sl_path_of("/huggingface%s", in_home).text);
}

void sl_heed_offline_variable(sl_error *outage) {
    const char *value = sl_variable("HF_HUB_OFFLINE");
    if (value && (!strcmp(value, "1") || !strcasecmp(value, "true") || !strcasecmp(value, "yes") ||
                  !strcasecmp(value, "on")))
        sl_error_set(outage, SL_UNAVAILABLE, "HF_HUB_OFFLINE forbids a download");
}

sl_status sl_cache_folder(sl_path *folder, sl_error *error) {
    *folder = sl_setting_path(sl_variable("HF_HUB_CACHE") ? "HF_HUB_CACHE" : "HUGGINGFACE_HUB_CACHE", "/hub");
    if (!*folder->text || *folder->text == '~' || strlen(folder->text) > PATH_MAX - 1024)
        return sl_fail(error, SL_IO, "there is no usable folder for downloads; set HF_HUB_CACHE");
    return SL_OK;
}

sl_status sl_cannot_write(const char *path, sl_error *error) {
    return sl_fail(error, SL_IO, "cannot write %s: %s; HF_HUB_CACHE chooses where downloads go", path,
                   strerror(errno));
}

sl_status sl_make_parents(const char *path, sl_error *error) {
    for (const char *slash = path; *slash && (slash = strchr(slash + 1, '/'));) {
        sl_path folder = sl_path_of("%.*s", (int)(slash - path), path);
        if (access(folder.text, F_OK) != 0 && mkdir(folder.text, 0777) != 0 && errno != EEXIST)
            return sl_cannot_write(folder.text, error);
    }
    return SL_OK;
}

sl_status sl_cache_write(const char *path, const char *scratch_folder, const char *text, sl_error *error) {
    sl_path draft = sl_path_of("%s/.draft-%d-%d", scratch_folder, getpid(), gettid());
    SL_TRY(sl_make_parents(path, error));
    FILE *file = fopen(draft.text, "we");
    bool written = file && fputs(text, file) >= 0;
    if (file && fclose(file) == 0 && written && rename(draft.text, path) == 0)
        return SL_OK;
    sl_status status = sl_cannot_write(path, error);
    unlink(draft.text);
    return status;
}
