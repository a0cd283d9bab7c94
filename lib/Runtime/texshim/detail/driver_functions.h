// SPDX-License-Identifier: MIT-0
//
// The definitions of the functions in driver.h, which includes this file.

TEXSHIM_API CUresult texshimModuleGetTexRef(CUtexref *result, CUmodule module, const char *name) {
  using namespace texshim::detail;
  return findInModule(result, module, name, false);
}

TEXSHIM_API CUresult texshimModuleGetSurfRef(CUsurfref *result, CUmodule module, const char *name) {
  using namespace texshim::detail;
  return findInModule(result, module, name, true);
}

TEXSHIM_API CUresult texshimParamSetTexRef(CUfunction function, int unit, CUtexref reference) {
  (void)function, (void)unit;
  return reference ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
}

TEXSHIM_API CUresult texshimTexRefCreate(CUtexref *result) {
  using namespace texshim::detail;
  return createUnattached(result);
}

TEXSHIM_API CUresult texshimTexRefDestroy(CUtexref reference) {
  using namespace texshim::detail;
  return destroyUnattached(reference);
}

TEXSHIM_API CUresult texshimTexRefSetAddress(size_t *offset, CUtexref reference, CUdeviceptr address, size_t size) {
  using namespace texshim::detail;
  return setAddress(reference, address, size, offset);
}

TEXSHIM_API CUresult texshimTexRefSetAddress2D(CUtexref reference, const CUDA_ARRAY_DESCRIPTOR *shape,
                                               CUdeviceptr address, size_t pitch) {
  using namespace texshim::detail;
  return setAddress2D(reference, shape, address, pitch);
}

TEXSHIM_API CUresult texshimTexRefSetArray(CUtexref reference, CUarray array, unsigned flags) {
  using namespace texshim::detail;
  return setArray(reference, array, nullptr, flags);
}

TEXSHIM_API CUresult texshimTexRefSetMipmappedArray(CUtexref reference, CUmipmappedArray levels, unsigned flags) {
  using namespace texshim::detail;
  return setArray(reference, nullptr, levels, flags);
}

TEXSHIM_API CUresult texshimSurfRefSetArray(CUsurfref reference, CUarray array, unsigned flags) {
  using namespace texshim::detail;
  return flags ? CUDA_ERROR_INVALID_VALUE : setArray(reference, array, nullptr, 0);
}

TEXSHIM_API CUresult texshimTexRefSetFormat(CUtexref reference, CUarray_format format, int channels) {
  using namespace texshim::detail;
  if (channels != 1 && channels != 2 && channels != 4) return CUDA_ERROR_INVALID_VALUE;
  return changeSettings(reference, [=](ModuleSettings &to) { to.format = format, to.channels = unsigned(channels); });
}

TEXSHIM_API CUresult texshimTexRefSetAddressMode(CUtexref reference, int axis, CUaddress_mode mode) {
  using namespace texshim::detail;
  if (axis < 0 || axis > 2) return CUDA_ERROR_INVALID_VALUE;
  return changeSettings(reference, [=](ModuleSettings &to) { to.sampler.addressMode[axis] = mode; });
}

TEXSHIM_API CUresult texshimTexRefSetFlags(CUtexref reference, unsigned flags) {
  using namespace texshim::detail;
  if (flags & ~knownFlags) return CUDA_ERROR_INVALID_VALUE;
  return changeSettings(reference, [=](ModuleSettings &to) { to.sampler.flags = flags; });
}

TEXSHIM_API CUresult texshimTexRefSetFilterMode(CUtexref reference, CUfilter_mode mode) {
  using namespace texshim::detail;
  return changeSettings(reference, [=](ModuleSettings &to) { to.sampler.filterMode = mode; });
}

TEXSHIM_API CUresult texshimTexRefSetMipmapFilterMode(CUtexref reference, CUfilter_mode mode) {
  using namespace texshim::detail;
  return changeSettings(reference, [=](ModuleSettings &to) { to.sampler.mipmapFilterMode = mode; });
}

TEXSHIM_API CUresult texshimTexRefSetMipmapLevelBias(CUtexref reference, float bias) {
  using namespace texshim::detail;
  return changeSettings(reference, [=](ModuleSettings &to) { to.sampler.mipmapLevelBias = bias; });
}

TEXSHIM_API CUresult texshimTexRefSetMaxAnisotropy(CUtexref reference, unsigned ratio) {
  using namespace texshim::detail;
  return changeSettings(reference, [=](ModuleSettings &to) { to.sampler.maxAnisotropy = ratio; });
}

TEXSHIM_API CUresult texshimTexRefSetMipmapLevelClamp(CUtexref reference, float lowest, float highest) {
  using namespace texshim::detail;
  return changeSettings(reference, [=](ModuleSettings &to) {
    to.sampler.minMipmapLevelClamp = lowest;
    to.sampler.maxMipmapLevelClamp = highest;
  });
}

TEXSHIM_API CUresult texshimTexRefSetBorderColor(CUtexref reference, float *colour) {
  using namespace texshim::detail;
  if (!colour) return CUDA_ERROR_INVALID_VALUE;
  return changeSettings(
      reference, [=](ModuleSettings &to) { memcpy(to.sampler.borderColor, colour, sizeof to.sampler.borderColor); });
}

TEXSHIM_API CUresult texshimTexRefGetAddress(CUdeviceptr *address, CUtexref reference) {
  using namespace texshim::detail;
  return getBound(address, reference, &Bound::address, Bound::toMemory);
}

TEXSHIM_API CUresult texshimTexRefGetArray(CUarray *array, CUtexref reference) {
  using namespace texshim::detail;
  return getBound(array, reference, &Bound::array, Bound::toArray);
}

TEXSHIM_API CUresult texshimTexRefGetMipmappedArray(CUmipmappedArray *levels, CUtexref reference) {
  using namespace texshim::detail;
  return getBound(levels, reference, &Bound::levels, Bound::toLevels);
}

TEXSHIM_API CUresult texshimSurfRefGetArray(CUarray *array, CUsurfref reference) {
  using namespace texshim::detail;
  return getBound(array, reference, &Bound::array, Bound::toArray);
}

TEXSHIM_API CUresult texshimTexRefGetFormat(CUarray_format *format, int *channels, CUtexref reference) {
  using namespace texshim::detail;
  return readSettings(reference, format || channels, [=](const ModuleSettings &from) {
    if (format) *format = from.format;
    if (channels) *channels = int(from.channels);
  });
}

TEXSHIM_API CUresult texshimTexRefGetAddressMode(CUaddress_mode *mode, CUtexref reference, int axis) {
  using namespace texshim::detail;
  return readSettings(reference, mode && axis >= 0 && axis <= 2,
                      [=](const ModuleSettings &from) { *mode = from.sampler.addressMode[axis]; });
}

TEXSHIM_API CUresult texshimTexRefGetFilterMode(CUfilter_mode *mode, CUtexref reference) {
  using namespace texshim::detail;
  return readSettings(reference, mode != nullptr, [=](const ModuleSettings &from) { *mode = from.sampler.filterMode; });
}

TEXSHIM_API CUresult texshimTexRefGetMipmapFilterMode(CUfilter_mode *mode, CUtexref reference) {
  using namespace texshim::detail;
  return readSettings(reference, mode != nullptr,
                      [=](const ModuleSettings &from) { *mode = from.sampler.mipmapFilterMode; });
}

TEXSHIM_API CUresult texshimTexRefGetMipmapLevelBias(float *bias, CUtexref reference) {
  using namespace texshim::detail;
  return readSettings(reference, bias != nullptr,
                      [=](const ModuleSettings &from) { *bias = from.sampler.mipmapLevelBias; });
}

TEXSHIM_API CUresult texshimTexRefGetMaxAnisotropy(int *ratio, CUtexref reference) {
  using namespace texshim::detail;
  return readSettings(reference, ratio != nullptr,
                      [=](const ModuleSettings &from) { *ratio = int(from.sampler.maxAnisotropy); });
}

TEXSHIM_API CUresult texshimTexRefGetFlags(unsigned *flags, CUtexref reference) {
  using namespace texshim::detail;
  return readSettings(reference, flags != nullptr, [=](const ModuleSettings &from) { *flags = from.sampler.flags; });
}

TEXSHIM_API CUresult texshimTexRefGetMipmapLevelClamp(float *lowest, float *highest, CUtexref reference) {
  using namespace texshim::detail;
  return readSettings(reference, lowest && highest, [=](const ModuleSettings &from) {
    *lowest = from.sampler.minMipmapLevelClamp;
    *highest = from.sampler.maxMipmapLevelClamp;
  });
}

TEXSHIM_API CUresult texshimTexRefGetBorderColor(float *colour, CUtexref reference) {
  using namespace texshim::detail;
  return readSettings(reference, colour != nullptr, [=](const ModuleSettings &from) {
    memcpy(colour, from.sampler.borderColor, sizeof from.sampler.borderColor);
  });
}
