#include "translate/guards/patterns.h"

#include "text/unicode.h"

bool sl_carried_add_patterns(sl_carried_list *list, sl_arena *arena, sl_text text) {
    for (int32_t at = 0; at < (int32_t)text.length;) {
        sl_carried item = sl_placeholder_at(text, at);
        bool found = item.span.end > at;
        if (!found)
            item = (sl_carried){
                .span = {at, sl_address_at(text, at, &found)}, .is_address = true, .kind = SL_CARRY_NAME};
        if (found && !sl_carried_add(list, arena, item))
            return false;
        at = item.span.end;
    }
    return true;
}
