/* Settings from flags, which beat variables, which beat a JSON file. One table drives all three and --help.
 */
#ifndef SL_CLI_READ_SETTINGS_H
#define SL_CLI_READ_SETTINGS_H

#include "cli/settings.h"

/* `arguments` are those after the command's name. The caller frees the arena, also after a failure. */
sl_status sl_settings_read(int count, char **arguments, sl_settings *settings, sl_error *error);
/* How these settings have a model found and loaded. It borrows from them. */
sl_load_options sl_settings_load_options(const sl_settings *settings);

#endif
