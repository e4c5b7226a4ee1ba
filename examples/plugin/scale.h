/* A vendor's operator library, of which we have only the header. It multiplies a vector by weights on the device. */
#pragma once

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum { SCALE_OK, SCALE_BAD_ARGUMENT, SCALE_NO_MEMORY } ScaleStatus;

/* Keeps a copy of the host's weights on the current device. */
ScaleStatus ScaleCreate(const float* weights, size_t count, int* plan);

/* Queues data[i] *= weights[i]. `data` is device memory. */
ScaleStatus ScaleRun(int plan, void* data, void* stream);

ScaleStatus ScaleDestroy(int plan);

#ifdef __cplusplus
}
#endif
