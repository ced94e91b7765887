/* A CUDA context of our own. The card's primary context may also hold the host's gpuArrays and
 * other MEX files' data, so it can never be reset; ours can be destroyed with all its memory. */
#ifndef MEX_CONTEXT_H
#define MEX_CONTEXT_H

typedef struct CUctx_st *card_context;

/* NULL if the driver gives none: gb_open_gpu() then names the cause, or uses the primary one. */
card_context context_create(int index);

/* These do nothing with NULL. Leaving makes the host's context current again. */
void context_enter(card_context context);
void context_leave(card_context context);
void context_destroy(card_context context);

#endif
