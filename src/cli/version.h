#ifndef CLI_VERSION_H
#define CLI_VERSION_H

/* Prints this build and the libraries in use, and returns the exit code. */
int print_version(void);

#endif
