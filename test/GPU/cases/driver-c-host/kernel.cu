texture<int, 1> numbers;
extern "C" __global__ void third(int *out) { *out = tex1Dfetch(numbers, 2); }
