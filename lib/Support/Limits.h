// Bounds on input, far above real use. docs/limits.md states them for users.

#ifndef TEXMIGRATE_SUPPORT_LIMITS_H
#define TEXMIGRATE_SUPPORT_LIMITS_H

#include <cstddef>

namespace texmigrate::limits {

constexpr size_t SourceBytes = size_t(64) << 20;
constexpr size_t SettingsBytes = size_t(1) << 20;
constexpr size_t MessageBytes = size_t(128) << 20;
constexpr unsigned Nesting = 1000;
constexpr unsigned IncludeDepth = 200; ///< Built into Clang.
constexpr unsigned MacroExpansions = 2'000'000;
constexpr unsigned Instantiations = 200'000;

// CUDA's own, as of 11.8.
constexpr size_t KernelParameterBytes = 4096;
constexpr size_t ConstantBankBytes = 65536;
/// What one of the shim's globals takes of that bank.
constexpr size_t GlobalTextureBytes = 96;

} // namespace texmigrate::limits

#endif
