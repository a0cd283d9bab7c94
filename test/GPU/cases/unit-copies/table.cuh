#pragma once
static texture<float> table;
__global__ void lookUp(float *out);
void bindKernelsCopy(const float *data);
