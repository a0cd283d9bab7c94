// SPDX-License-Identifier: MIT-0
//
// The bytes of a texture variable, on which kernels and hosts have to agree.

#ifndef TEXSHIM_DETAIL_LAYOUT_H
#define TEXSHIM_DETAIL_LAYOUT_H

namespace texshim {

/// What a variable's declaration says. It survives where only an untyped
/// reference is passed on, and it is constant so that no constructor has to run.
struct Declaration {
  enum : unsigned { textureTag = 0x54657831, surfaceTag = 0x53757231, copyTag = 0x436f7031 };

  unsigned tag;
  unsigned channelKind : 2, channelBits : 6, channels : 3, readMode : 1;
  unsigned axes : 2, normalized : 1, filterMode : 1, addressMode : 2;
};

/// A texture or surface variable as it lies in a loaded module.
struct ModuleVariable {
  unsigned long long handle;
  unsigned long long hostWord;
  Declaration declared;
};

} // namespace texshim

#endif
