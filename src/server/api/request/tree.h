/* A request's body, or a settings file, as a jansson tree that lives in an arena, within a limit. */
#ifndef SL_SERVER_API_REQUEST_TREE_H
#define SL_SERVER_API_REQUEST_TREE_H

#include "base/arena.h"
#include "server/api/request/account.h"
#include "server/api/request/form.h"

#include <jansson.h>

/* Takes over jansson's allocator, which stays malloc outside sl_tree_parse. Call before any thread starts. */
void sl_tree_setup(void);

/* The tree goes with the arena, never by json_decref. The account comes to hold the arena's size.
 * Errors call the text `name`. */
sl_status sl_tree_parse(sl_text body, const char *name, int64_t max_bytes, sl_arena *arena,
                        sl_account *account, json_t **root, sl_error *error);
/* The same for a form: an object of strings, whose line ends become LF. */
sl_status sl_tree_of_form(const sl_form *form, int64_t max_bytes, sl_arena *arena, sl_account *account,
                          json_t **root, sl_error *error);

#endif
