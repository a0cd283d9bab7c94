// The edits that are the same in every form: new names for old ones.

#include "Rewrite/Emitter.h"

namespace texmigrate {

static void rewriteHeader(Emitter &Out, const Site &Next) {
  const Lexed &Code = Out.All[Next.At.File];
  const Directive &Include = Code.Directives[Code[Next.At.Token].Directive];
  const bool IsRedundant =
      isCuda(Out.All.Files[Next.At.File].Kind) ||
      llvm::any_of(Code.Directives, [&](const Directive &Other) {
        return includedName(Code, Other) == "cuda_runtime.h" &&
               Code[Other.Argument].Branch == Code[Next.At.Token].Branch;
      });
  if (IsRedundant)
    return Out.Edits.remove(Next.At.File, Include.Tokens);
  const StringRef Name = includedName(Code, Include);
  Out.Edits.replace(Next.At.File, Name.begin() - Code.Source.begin(),
                    Name.end() - Code.Source.begin(),
                    Next.Name->Replacement + ".h");
}

static bool isForwardDeclaration(const Lexed &Code, TokenId Name) {
  const TokenId Keyword = Code.prev(Name);
  return Code.isAny(Keyword, {"struct", "class"}) &&
         Code.is(Code.next(Name), ";") &&
         Code.statementStart(Keyword) == Keyword;
}

/// `struct textureReference;` lets a header do without CUDA's, and so does its
/// replacement.
static bool rewriteForwardDeclaration(Emitter &Out, const Site &Next) {
  const Lexed &Code = Out.All[Next.At.File];
  const TokenId Keyword = Code.prev(Next.At.Token),
                Semicolon = Code.next(Next.At.Token);
  if (!isForwardDeclaration(Code, Next.At.Token))
    return false;
  if (Code[Keyword].Scope && Code.scopeOf(Keyword).Is != Scope::Linkage) {
    Out.Edits.remove(Next.At.File, {Keyword, Semicolon});
    Out.needShim(Next.At);
  } else {
    Out.Edits.replace(Next.At.File, {Keyword, Semicolon},
                      "namespace texshim { struct " +
                          StringRef(Next.Name->Replacement).split("::").second +
                          "; }");
  }
  return true;
}

/// Whether a forward declaration is all that the site needs.
static bool makesDoWithForwardDeclaration(Emitter &Out, const Site &Next) {
  const Lexed &Code = Out.All[Next.At.File];
  return !Code.enclosing(Next.At.Token, Scope::Function) &&
         Code.isAny(Code.next(Next.At.Token), {"*", "&", "const"}) &&
         llvm::any_of(
             Out.All.occurrences(Next.At.File, Code.text(Next.At.Token)),
             [&](TokenId T) {
               return T < Next.At.Token && Code.is(Code.next(T), ";") &&
                      Code.is(Code.prev(T), "struct") && !Code[T].Scope;
             });
}

void emitSite(Emitter &Out, const Site &Next) {
  if (!Next.Name || Out.Edits.isGone(Next.At))
    return;
  if (Next.Name->Kind == ApiKind::Header)
    return rewriteHeader(Out, Next);
  if (Out.Settings.Uses == Runtime::None) {
    if (emitHelperSite(Out, Next) &&
        !(Next.is(ApiKind::Struct) &&
          (isForwardDeclaration(Out.All[Next.At.File], Next.At.Token) ||
           makesDoWithForwardDeclaration(Out, Next))))
      Out.needShim(Next.At);
    return;
  }
  if (Next.Name->Kind == ApiKind::Struct &&
      rewriteForwardDeclaration(Out, Next))
    return;
  const Lexed &Code = Out.All[Next.At.File];
  const std::string Name =
      Next.is(ApiKind::Call)
          ? Out.shimFunction(Next.At.File, Next.Name->Replacement)
          : Next.Name->Replacement;
  // A leading `::` cannot stay in front of parentheses.
  Out.Edits.replace(
      Next.At.File,
      {Name.front() == '(' ? Code.qualifiedStart(Next.At.Token) : Next.At.Token,
       Next.At.Token},
      Name);
  // The old functions were templates, and the new ones take any texture.
  if (const TokenId Open = Code.next(Next.At.Token);
      Next.Name->Kind == ApiKind::Call && Code.is(Open, "<") &&
      Code.closingAngle(Open))
    Out.Edits.replace(Next.At.File, {Open, Code.closingAngle(Open)}, "");
  if (Next.Name->Kind == ApiKind::DriverCall)
    Out.Needs[ShimPart::Driver].insert(Next.At);
  else if (Next.Name->Kind != ApiKind::Struct ||
           !makesDoWithForwardDeclaration(Out, Next))
    Out.needShim(Next.At);
}

} // namespace texmigrate
