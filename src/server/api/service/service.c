#include "server/api/service/service.h"

#include <nettle/memops.h>
#include <string.h>

bool sl_is_api_key(const char *api_key, sl_text given) {
    return given.length == strlen(api_key) && memeql_sec(given.bytes, api_key, given.length);
}
