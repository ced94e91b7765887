/* Memory on the card that is kept for reuse. A script frees and allocates the same few sizes over
 * and over, and the driver takes longer over that than the card takes over the arithmetic. Every
 * call of the library has finished when it returns, so a block is free as soon as it is given. */
#ifndef MEX_POOL_H
#define MEX_POOL_H

#include "gpubench.h"

gb_status pool_take(gb_device *device, size_t bytes, void **memory);
/* `memory` may be NULL. */
void pool_give(gb_device *device, void *memory, size_t bytes);
/* Returns all idle blocks to the driver, and says whether there were any. */
bool pool_drain(gb_device *device);

#endif
