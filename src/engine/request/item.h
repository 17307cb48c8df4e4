/* Checking that one text's fields go together. */
#ifndef SL_ENGINE_REQUEST_ITEM_H
#define SL_ENGINE_REQUEST_ITEM_H

#include "searchlight/request.h"

sl_status sl_item_check(const sl_item *item, sl_task task, sl_error *error);

#endif
