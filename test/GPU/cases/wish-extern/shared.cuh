#pragma once
extern const texture<float, 1> table;
void readElsewhere(float *out);
