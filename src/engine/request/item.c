#include "engine/request/item.h"

#include "base/status.h"

static sl_status check_source_ids(const sl_item *item, sl_task task, sl_error *error) {
    if (task == SL_TRANSLATE || task == SL_ALIGN)
        return sl_fail(error, SL_INVALID, "source_ids is of no use to SL_TRANSLATE or SL_ALIGN; give text");
    if (item->text.bytes)
        return sl_fail(error, SL_INVALID, "text and source_ids are both given; keep one");
    if (item->source_ids.count < 1)
        return sl_fail(error, SL_INVALID, "source_ids is empty; give at least one id");
    return SL_OK;
}

sl_status sl_item_check(const sl_item *item, sl_task task, sl_error *error) {
    bool target = item->target.bytes || item->target_ids.values;
    bool prefix = item->prefix.bytes || item->prefix_ids.values;
    if (item->source_ids.values)
        SL_TRY(check_source_ids(item, task, error));
    else if (!item->text.bytes)
        return sl_fail(error, SL_INVALID, "text is missing; give the text to read");
    if (item->target.bytes && item->target_ids.values)
        return sl_fail(error, SL_INVALID, "target and target_ids are both given; keep one");
    if (item->prefix.bytes && item->prefix_ids.values)
        return sl_fail(error, SL_INVALID, "prefix and prefix_ids are both given; keep one");
    if (target && prefix)
        return sl_fail(error, SL_INVALID, "prefix: target already fixes the whole output; keep one of them");
    if (item->target_ids.count < 0 || item->prefix_ids.count < 0)
        return sl_fail(error, SL_INVALID, "target_ids, prefix_ids: a list's length is negative");
    if (item->contrast.bytes && task != SL_EXPLAIN)
        return sl_fail(error, SL_INVALID, "contrast is of use only to SL_EXPLAIN; leave it out");
    if (task == SL_ALIGN && !target)
        return sl_fail(error, SL_INVALID, "target is missing; give the translation to align, or target_ids");
    if (task == SL_TRANSLATE && target)
        return sl_fail(error, SL_INVALID,
                       "target: a translation takes none; name a language with target_lang, or align a pair "
                       "with SL_ALIGN");
    return SL_OK;
}
