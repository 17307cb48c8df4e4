/* What holds for any text of any format, on its way through the stand-in translator. */
#ifndef SL_TESTS_SUPPORT_ROUND_TRIP_H
#define SL_TESTS_SUPPORT_ROUND_TRIP_H

#include "support/stand_in.h"

/* Strips and translates `raw`. Returns NULL if the text is refused or all is well, and else what is wrong:
 * the pieces are not as markup.h says, a copy differs from `raw`, or the result is not valid input. */
const char *sl_check_round_trip(sl_stand_in_translator *translator, sl_strip_options options, sl_text raw,
                                sl_manner manner, sl_text *translation);

#endif
