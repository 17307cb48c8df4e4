/* `searchlight health`: succeeds if the daemon that these settings describe is ready. */
#include "base/status.h"
#include "cli/commands.h"

#include <curl/curl.h>
#include <string.h>

static size_t discard(const char *bytes, size_t size, size_t count, void *user) {
    (void)bytes;
    (void)user;
    return size * count;
}

static CURLcode fetch_status(const char *url, long *status) {
    CURL *curl = curl_easy_init();
    struct curl_slist *headers = curl_slist_append(NULL, "Host: localhost"); /* always allowed */
    CURLcode code = curl && headers ? curl_easy_setopt(curl, CURLOPT_URL, url) : CURLE_OUT_OF_MEMORY;
    if (code == CURLE_OK) {
        curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
        curl_easy_setopt(curl, CURLOPT_PROXY, "");
        curl_easy_setopt(curl, CURLOPT_TIMEOUT, 5L);
        curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, discard);
        code = curl_easy_perform(curl);
        curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, status);
    }
    curl_slist_free_all(headers);
    curl_easy_cleanup(curl);
    return code;
}

sl_status sl_command_health(sl_settings *settings, sl_error *error) {
    const char *host = settings->server.host;
    host = !strcmp(host, "0.0.0.0") ? "127.0.0.1" : !strcmp(host, "::") ? "::1" : host;
    char url[320];
    snprintf(url, sizeof url, strchr(host, ':') ? "http://[%s]:%d/ready" : "http://%s:%d/ready", host,
             (int)settings->server.port);
    long status = 0;
    CURLcode code = fetch_status(url, &status);
    if (code != CURLE_OK)
        return sl_fail(error, SL_UNAVAILABLE, "no answer from %s: %s", url, curl_easy_strerror(code));
    if (status != 200)
        return sl_fail(error, SL_UNAVAILABLE, "not ready: %s answers %ld", url, status);
    puts("ready");
    return SL_OK;
}
