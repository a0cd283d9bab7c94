#include "Parse/Session.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Basic/Stack.h"
#include "llvm/Support/CrashRecoveryContext.h"

namespace texmigrate {
using clang::SourceLocation;

const ParseRequest::File *Session::fileAt(SourceLocation Where) const {
  if (Where.isInvalid())
    return nullptr;
  const std::optional<StringRef> Text =
      SM->getBufferDataOrNone(SM->getFileID(SM->getExpansionLoc(Where)));
  return Text ? Files.lookup(Text->begin()) : nullptr;
}

Spot Session::spotOf(SourceLocation Where) const {
  return Where.isValid() ? siteOf(SM->getSpellingLoc(Where)) : Spot();
}

Spot Session::siteOf(SourceLocation Where) const {
  const ParseRequest::File *File = fileAt(Where);
  if (!File)
    return {};
  // Clang counts a line continuation before a token as part of it.
  const unsigned Offset = SM->getFileOffset(SM->getExpansionLoc(Where));
  return {File->Id,
          unsigned(File->text().size() -
                   File->text().substr(Offset).ltrim("\\\r\n \t").size())};
}

void Session::addProblem(SourceLocation Where, const Twine &Text) {
  Facts.Problems.push_back({spotOf(Where), siteOf(Where), "",
                            Request.DescribesProblems ? Text.str() : ""});
}

void Session::abandon(Why Cause) {
  Facts.Failure = Cause;
  llvm::CrashRecoveryContext::GetCurrent()->HandleExit(1);
}

void Session::checkStack() {
  if (clang::isStackNearlyExhausted())
    abandon(Why::NestedTooDeeply);
}

} // namespace texmigrate
