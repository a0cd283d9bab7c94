#include "plugin.cuh"
