// The edits that are the same in every form: new names for old ones.

#include "Rewrite/Rewrite.h"
#include "Plan/Fields.h"

namespace texmigrate {

static void rewriteHeader(Rewrite &Job, const Site &Next) {
  const Lexed &Code = Job.All[Next.At.File];
  const Directive &Include = Code.Directives[Code[Next.At.Token].Directive];
  const bool IsRedundant =
      Job.All.Files[Next.At.File].Kind <= FileKind::CudaHeader ||
      llvm::any_of(Code.Directives, [&](const Directive &Other) {
        return includedName(Code, Other) == "cuda_runtime.h" &&
               Code[Other.Argument].Branch == Code[Next.At.Token].Branch;
      });
  if (IsRedundant)
    return Job.Edits.remove(Next.At.File, Include.Tokens);
  const StringRef Name = includedName(Code, Include);
  Job.Edits.replace(Next.At.File, Name.begin() - Code.Source.begin(),
                    Name.end() - Code.Source.begin(),
                    Next.Name->Replacement + ".h");
}

/// `struct textureReference;` lets a header do without CUDA's, and so does its
/// replacement.
static bool rewriteForwardDeclaration(Rewrite &Job, const Site &Next) {
  const Lexed &Code = Job.All[Next.At.File];
  const TokenId Keyword = Code.prev(Next.At.Token),
                Semicolon = Code.next(Next.At.Token);
  if (!Code.isAny(Keyword, {"struct", "class"}) || !Code.is(Semicolon, ";") ||
      Code.statementStart(Keyword) != Keyword)
    return false;
  if (Code[Keyword].Scope && Code.scopeOf(Keyword).Is != Scope::Linkage) {
    Job.Edits.remove(Next.At.File, {Keyword, Semicolon});
    Job.Needs[ShimPart::Runtime].insert(Next.At);
  } else {
    Job.Edits.replace(Next.At.File, {Keyword, Semicolon},
                      "namespace texshim { struct " +
                          StringRef(Next.Name->Replacement).split("::").second +
                          "; }");
  }
  return true;
}

/// Whether a forward declaration is all that the site needs.
static bool makesDoWithForwardDeclaration(Rewrite &Job, const Site &Next) {
  const Lexed &Code = Job.All[Next.At.File];
  return !Code.enclosing(Next.At.Token, Scope::Function) &&
         Code.isAny(Code.next(Next.At.Token), {"*", "&", "const"}) &&
         llvm::any_of(
             Job.All.occurrences(Next.At.File, Code.text(Next.At.Token)),
             [&](TokenId T) {
               return T < Next.At.Token && Code.is(Code.next(T), ";") &&
                      Code.is(Code.prev(T), "struct") && !Code[T].Scope;
             });
}

static void rewriteSite(Rewrite &Job, const Site &Next) {
  if (!Next.Name || Job.Edits.isGone(Next.At))
    return;
  if (Next.Name->Kind == ApiKind::Header)
    return rewriteHeader(Job, Next);
  if (Next.Name->Kind == ApiKind::Struct &&
      rewriteForwardDeclaration(Job, Next))
    return;
  Job.Edits.replace(Next.At, Next.Name->Replacement);
  // The old functions were templates, and the new ones take any texture.
  const Lexed &Code = Job.All[Next.At.File];
  if (const TokenId Open = Code.next(Next.At.Token);
      Next.Name->Kind == ApiKind::Call && Code.is(Open, "<") &&
      Code.closingAngle(Open))
    Job.Edits.replace(Next.At.File, {Open, Code.closingAngle(Open)}, "");
  if (Next.Name->Kind == ApiKind::DriverCall)
    Job.Needs[ShimPart::Driver].insert(Next.At);
  else if (Next.Name->Kind != ApiKind::Struct ||
           !makesDoWithForwardDeclaration(Job, Next))
    Job.Needs[ShimPart::Runtime].insert(Next.At);
}

static void readFieldsByValue(Rewrite &Job) {
  for (const Group &Next : Job.Grouped.Groups) {
    if (Job.Settings.Uses == Runtime::None || Next.Sites.empty() ||
        !llvm::binary_search(Job.Decided.Sites, Next.Sites.front()))
      continue;
    for (const FieldUse &Use :
         findFieldUses(Job.All, Job.Found, Job.Grouped, Next))
      if (Job.All.Files[Use.File].Editable && isCopied(Job.All[Use.File], Use))
        Job.Edits.insertAfter({Use.File, Use.Whole.Last}, ".value()");
  }
}

void rewriteTextures(Rewrite &Job) {
  for (const Place At : Job.Decided.MakeStatic)
    Job.Edits.insertBefore(At, "static ");
  rewriteDeclarations(Job);
  for (const unsigned Index : Job.Decided.Sites)
    rewriteSite(Job, Job.Found.Sites[Index]);
  readFieldsByValue(Job);
  rewriteSignatures(Job);
}

} // namespace texmigrate
