/* How code in this project reports a failure: a status, with a message kept for the thread. */
#ifndef GB_STATUS_H
#define GB_STATUS_H

#include "gpubench_support.h"

enum { GB_MESSAGE_SIZE = 1024 };

#endif
