/* `searchlight calibrate`: fits a model's alignment profile. */
#ifndef SL_CLI_CALIBRATE_H
#define SL_CLI_CALIBRATE_H

/* argv[0] is "calibrate". Gives the exit status. */
int sl_calibrate_main(int argc, char **argv);

#endif
