/* The commands that take settings. Each returns when it is done. */
#ifndef SL_CLI_COMMANDS_H
#define SL_CLI_COMMANDS_H

#include "cli/settings.h"

sl_status sl_command_serve(sl_settings *settings, sl_error *error);
sl_status sl_command_pull(sl_settings *settings, sl_error *error);
sl_status sl_command_health(sl_settings *settings, sl_error *error);

#endif
