/* No file that a command writes may be one that it reads. A command claims each of its inputs and
 * outputs before any work, in any order, and the second claim on a file is refused with GB_INVALID.
 * Links and other spellings of a path count as the file; pipes and devices cannot clash.
 *
 * The claims belong to the process, and only one thread at a time may make them. */
#ifndef BASE_CLAIMS_H
#define BASE_CLAIMS_H

#include "gpubench.h"

/* `source` is a path, "-" for standard input, or FILE:PART. From then on base/files refuses to
 * write there, also where no output was claimed. */
gb_status io_claim_input(const char *source);
/* io_check_writable() does this too. The file need not exist yet. */
gb_status io_claim_output(const char *path);

/* The checks alone: before a write, and for a file that the command both makes and reads. */
gb_status io_check_not_input(const char *path);
gb_status io_check_not_output(const char *path);

#endif
