// The edits that are the same in every form: new names for old ones.

#include "Rewrite/Rewrite.h"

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
  if (Next.Name->Kind == ApiKind::DriverCall)
    Job.Needs[ShimPart::Driver].insert(Next.At);
  else if (Next.Name->Kind != ApiKind::Struct ||
           !makesDoWithForwardDeclaration(Job, Next))
    Job.Needs[ShimPart::Runtime].insert(Next.At);
}

/// A field cannot be copied, which is what `auto` and printf would do with it.
static void readFieldByValue(Rewrite &Job, Place Name) {
  const Lexed &Code = Job.All[Name.File];
  if (!Code.isAny(Code.next(Name.Token), {".", "->"}) ||
      !isFieldName(Code.text(Code.next(Code.next(Name.Token)))) ||
      !Job.All.Files[Name.File].Editable)
    return;
  TokenId Last = Code.next(Code.next(Name.Token));
  if (Code.is(Code.next(Last), "["))
    Last = Code.closing(Code.next(Last));
  else if (Code.is(Last, "channelDesc") && Code.is(Code.next(Last), "."))
    Last = Code.next(Code.next(Last));
  const TokenId Before = Code.prev(Code.qualifiedStart(Name.Token));
  const StringRef Callee = Code.text(Code.calleeOf(Code[Name.Token].Bracket));
  const bool IsDeduced =
      Code.is(Before, "=") && Code.is(Code.prev(Code.prev(Before)), "auto");
  const bool IsPrinted =
      Code.is(Before, ",") && (Callee.contains_insensitive("print") ||
                               Callee.contains_insensitive("log"));
  if (Last && !Code.is(Last, "addressMode") &&
      Code.isAny(Code.next(Last), {",", ")", ";"}) && (IsDeduced || IsPrinted))
    Job.Edits.insertAfter({Name.File, Last}, ".value()");
}

static void readFieldsByValue(Rewrite &Job) {
  for (const auto &[Chosen, Uses] :
       llvm::zip(Job.Decided.Textures, Job.Grouped.Uses))
    if (Chosen.isConverted() && !Chosen.Plain)
      for (const Place At : Uses.Mentions)
        readFieldByValue(Job, At);
  // Pointers and references to textures, in the function that declares them.
  for (const unsigned Index : Job.Decided.Sites) {
    const Site &Next = Job.Found.Sites[Index];
    const Lexed &Code = Job.All[Next.At.File];
    TokenId Name = Code.next(Next.At.Token);
    for (Name = Code.is(Name, "<") ? Code.next(Code.closingAngle(Name)) : Name;
         Code.isAny(Name, {"*", "&", "const"});)
      Name = Code.next(Name);
    if (!Code.isName(Name) || !Code.isAny(Code.prev(Name), {"*", "&"}))
      continue;
    const Scope *Function = Code.enclosing(Name, Scope::Function);
    if (!Function)
      Function = definitionAt(Code, Code.calleeOf(Code[Name].Bracket));
    for (const TokenId T :
         Function ? Job.All.occurrences(Next.At.File, Code.text(Name))
                  : ArrayRef<TokenId>())
      if (T > Name && T < Function->Close)
        readFieldByValue(Job, {Next.At.File, T});
  }
}

void rewriteTextures(Rewrite &Job, StringRef ShimFolder) {
  for (const Place At : Job.Decided.MakeStatic)
    Job.Edits.insertBefore(At, "static ");
  rewriteDeclarations(Job);
  for (const unsigned Index : Job.Decided.Sites)
    rewriteSite(Job, Job.Found.Sites[Index]);
  readFieldsByValue(Job);
  rewriteSignatures(Job);
  addShimIncludes(Job, ShimFolder);
}

} // namespace texmigrate
