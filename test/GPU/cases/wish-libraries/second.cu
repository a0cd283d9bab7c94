// Another configuration gives this copy of the shim another layout, as another version would.
#define TEXSHIM_STD_THREADS
#include "plugin.cuh"
