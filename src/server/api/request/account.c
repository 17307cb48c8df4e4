#include "server/api/request/account.h"

#include "base/status.h"

#include <inttypes.h>

static sl_status refuse(const sl_account *account, size_t bytes, sl_error *error) {
    int64_t limit = sl_engine_count(account->engine).memory_limit;
    if (bytes + account->result + (account->beside ? account->beside->held : 0) > (size_t)limit)
        return sl_fail(error, SL_TOO_LARGE,
                       "the request needs more than the whole memory budget of %" PRId64
                       " bytes; send or ask for less, or raise --max-memory",
                       limit);
    return sl_fail(error, SL_BUSY,
                   "the memory budget of %" PRId64 " bytes (--max-memory) is in use; try again shortly",
                   limit);
}

sl_status sl_account_hold(sl_account *account, size_t bytes, sl_error *error) {
    if (account->abandoned && *account->abandoned)
        return sl_fail(error, SL_CANCELLED, "the client has left");
    if (account->engine && bytes < account->held)
        sl_engine_release(account->engine, account->held - bytes);
    if (account->engine && bytes > account->held &&
        !sl_engine_reserve(account->engine, bytes - account->held))
        return refuse(account, bytes, error);
    account->held = bytes;
    return SL_OK;
}

void sl_account_close(sl_account *account) {
    if (account->engine && account->held)
        sl_engine_release(account->engine, account->held);
    account->held = 0;
}
