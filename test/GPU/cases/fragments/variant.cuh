// A kernel for each VARIANT and SOURCE, with and without NEGATED.
#ifdef NEGATED
__global__ void JOIN(VARIANT, negated)
#else
__global__ void JOIN(VARIANT, plain)
#endif
    (float *out, int i) {
  const float value = tex1Dfetch(SOURCE, i) * tex1Dfetch(scale, 1);
#ifdef NEGATED
  *out = -value;
#else
  *out = value;
#endif
}
