// The helper that output without the shim writes into the project's own files.

#ifndef TEXMIGRATE_PLAN_HELPERTEXT_H
#define TEXMIGRATE_PLAN_HELPERTEXT_H

#include "Support/LLVM.h"

namespace texmigrate {

/// Replaces `texture`, and takes the same arguments.
constexpr llvm::StringLiteral HelperTemplate = "BoundCudaTexture";
constexpr llvm::StringLiteral HelperTable = "BoundCudaObjects";
/// Lets a unit hold several copies.
constexpr llvm::StringLiteral HelperGuard = "BOUND_CUDA_TEXTURE_DEFINED";

/// Ends in a NUL, so that it can be lexed.
StringRef helperText();

} // namespace texmigrate

#endif
