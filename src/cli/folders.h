/* Where things are kept when no setting says. The caller frees each; NULL means that there is no such place.
 */
#ifndef SL_CLI_FOLDERS_H
#define SL_CLI_FOLDERS_H

/* The bundled models, with the shipped alignment profiles under profiles/. */
char *sl_default_data_dir(void);
/* The user's own alignment profiles. */
char *sl_default_profile_dir(void);

#endif
