// What the tool tells a person about a place in their code.
//
// A code's name ties together its message, its page in docs/diagnostics and its
// tests.

#ifndef TEXMIGRATE_SUPPORT_DIAGNOSTIC_H
#define TEXMIGRATE_SUPPORT_DIAGNOSTIC_H

#include "Support/Edit.h"

namespace texmigrate {

namespace code {
// What `check` finds.
constexpr llvm::StringLiteral Declaration = "reference-declaration";
constexpr llvm::StringLiteral Type = "reference-type";
constexpr llvm::StringLiteral Call = "reference-call";
constexpr llvm::StringLiteral Fetch = "reference-fetch";
constexpr llvm::StringLiteral MissingHandle = "missing-handle";
constexpr llvm::StringLiteral Header = "removed-header";
constexpr llvm::StringLiteral DriverCall = "driver-call";
constexpr llvm::StringLiteral EmbeddedKernel = "embedded-kernel";
constexpr llvm::StringLiteral ForeignHost = "foreign-host";
constexpr llvm::StringLiteral InlinePtx = "inline-ptx";
constexpr llvm::StringLiteral Utf16 = "utf16-source";
constexpr llvm::StringLiteral NeverBound = "never-bound";
constexpr llvm::StringLiteral NeverRead = "never-read";
// Why `rewrite` leaves something to a person.
constexpr llvm::StringLiteral OutsidePaths = "outside-paths";
constexpr llvm::StringLiteral Generated = "generated-file";
constexpr llvm::StringLiteral Unsupported = "unsupported-code";
constexpr llvm::StringLiteral NoParameterForm = "no-parameter-form";
constexpr llvm::StringLiteral NeedsShim = "needs-shim";
constexpr llvm::StringLiteral MergedInline = "merged-inline";
constexpr llvm::StringLiteral BoundCopy = "bound-copy";
constexpr llvm::StringLiteral OtherBlocker = "other-blocker";
// What else `verify` finds.
constexpr llvm::StringLiteral TextureError = "texture-error";
constexpr llvm::StringLiteral MissingHeader = "missing-header";
constexpr llvm::StringLiteral CompileError = "compile-error";
} // namespace code

/// Anything but a note makes the exit status 1.
enum class Severity { Note, Warning, Error };

StringRef severityName(Severity Level);

struct Diagnostic {
  StringRef Code;
  Severity Level = Severity::Error;
  std::string Message;
  std::string Path;
  unsigned Offset = 0;
  unsigned Line = 1, Column = 1; ///< From 1; the column counts bytes.
  unsigned Length = 0;           ///< In bytes, within the line.
  std::string SourceLine;

  void locate(StringRef Text, const LineTable &Lines, size_t At, size_t Bytes);
};

/// Puts diagnostics in the order of their places, and drops repeats.
void sortDiagnostics(std::vector<Diagnostic> &Diagnostics);

bool anyNeedsAttention(ArrayRef<Diagnostic> Diagnostics);

/// The code's page in Markdown, or nothing if there is no such code.
StringRef explanation(StringRef Code);

std::vector<StringRef> allCodes();

} // namespace texmigrate

#endif
