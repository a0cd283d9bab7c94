extern "C" cudaError_t attach(textureReference *any, const float *data) {
  return cudaBindTexture(0, any, data, &any->channelDesc, 16);
}
