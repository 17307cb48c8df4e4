#include "translate/pivot/legs.h"

sl_request sl_first_leg_request(const sl_request *whole) {
    sl_request first = *whole;
    first.n_best = first.min_tokens = first.max_tokens = 0;
    first.has_min_tokens = false;
    return first;
}

sl_item sl_first_leg_item(const sl_item *whole) {
    return (sl_item){.text = whole->text, .spans = whole->spans};
}

bool sl_last_leg_request(const sl_request *whole, sl_arena *arena, sl_request *last) {
    (void)arena;
    *last = *whole;
    return true;
}

sl_item sl_last_leg_item(const sl_item *whole, const sl_result *first) {
    return (sl_item){.text = first->translation,
                     .prefix = whole->prefix,
                     .prefix_ids = whole->prefix_ids,
                     .spans = first->projected};
}
