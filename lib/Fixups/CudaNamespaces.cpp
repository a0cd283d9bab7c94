// Thrust and CUB now declare a global namespace `cuda`. After `using namespace
// app`, the name `cuda::Thing` no longer finds app::cuda alone, so the fix
// spells that out.

#include "Fixups/Rules.h"
#include "llvm/ADT/StringExtras.h"

namespace texmigrate {
namespace {

/// What the files of some units say about namespaces.
class Namespaces {
public:
  Namespaces(const SourceSearch &Search, FileId File);

  /// The namespace, such as "app::", whose `cuda` the token means but can reach
  /// only through a using-directive. Empty if there is none, or a doubt.
  std::string ownerOf(Place Use) const;

private:
  struct UsingDirective {
    Place At;
    std::string Name; ///< Such as "app::".
  };

  bool isOpened(StringRef Owner, Place Use) const;
  bool isInside(StringRef Owner, Place Use) const;
  bool mayDeclare(StringRef Owner, StringRef Member) const;

  const Sources &All;
  const ArrayRef<FileId> Seen;
  std::vector<UsingDirective> Directives;
  /// The namespaces that hold a `cuda`: the project's, and libraries'.
  std::set<std::string> Owners, Libraries;
  bool HasOtherMeaning = false;
};

} // namespace

Namespaces::Namespaces(const SourceSearch &Search, FileId File)
    : All(Search.All), Seen(All.companions(File)) {
  for (const Place At : All.occurrences(Seen, "namespace")) {
    const Lexed &Code = All[At.File];
    std::string Name;
    TokenId T = Code.next(At.Token);
    for (; Code.isName(T) || Code.is(T, "::"); T = Code.next(T))
      if (Code.isName(T))
        Name += Code.text(T).str() + "::";
    if (Code.is(Code.prev(At.Token), "using")) {
      Directives.push_back({At, Name});
    } else if (Code.is(T, "=")) {
      HasOtherMeaning |= Name == "cuda::";
    } else {
      const std::string Whole = "::" + Code.namespaceOf(At.Token) + Name;
      if (const size_t End = Whole.rfind("::cuda::"); End != std::string::npos)
        Owners.insert(Whole.substr(2, End));
    }
  }
  // The code relies on a global one already.
  HasOtherMeaning |= Owners.contains("");
  for (const StringRef Header : Search.outsideHeaders(Seen)) {
    if (Header.starts_with("thrust/"))
      Libraries.insert("thrust::");
    if (Header.starts_with("opencv2/"))
      Libraries.insert("cv::");
  }
  Owners.insert(Libraries.begin(), Libraries.end());
}

/// Whether a directive makes the members of `Owner` appear at global scope.
bool Namespaces::isOpened(StringRef Owner, Place Use) const {
  return llvm::any_of(Directives, [&](const UsingDirective &Next) {
    const Lexed &Code = All[Next.At.File];
    const Scope &Around = Code.scopeOf(Next.At.Token);
    const std::string Within = Code.namespaceOf(Next.At.Token);
    const bool IsBefore = Next.At.File != Use.File || Next.At.Token < Use.Token;
    const bool Reaches =
        Around.holdsGlobals()
            ? StringRef(All[Use.File].namespaceOf(Use.Token))
                  .starts_with(Within)
            : Next.At.File == Use.File && Use.Token < Around.Close;
    return IsBefore && Reaches &&
           StringRef("::" + Owner.str()).ends_with("::" + Next.Name) &&
           StringRef(Within).split("::").first != Owner.split("::").first;
  });
}

/// Also in the definition of a member of one of its classes.
bool Namespaces::isInside(StringRef Owner, Place Use) const {
  const Lexed &Code = All[Use.File];
  if (StringRef(Code.namespaceOf(Use.Token)).starts_with(Owner))
    return true;
  const Scope *Function = Code.enclosing(Use.Token, Scope::Function);
  const TokenId Class = Function ? Code.qualifierOf(Function->Name) : 0;
  return Class &&
         (StringRef(Code.spell({Code.qualifiedStart(Class), Function->Name}))
              .starts_with(Owner) ||
          llvm::any_of(All.occurrences(Seen, Code.text(Class)), [&](Place At) {
            const Lexed &Other = All[At.File];
            return Other.isAny(Other.prev(At.Token), {"class", "struct"}) &&
                   StringRef(Other.namespaceOf(At.Token)).starts_with(Owner);
          }));
}

bool Namespaces::mayDeclare(StringRef Owner, StringRef Member) const {
  const std::string Inner = Owner.str() + "cuda::";
  if (Member.empty())
    return true;
  // Thrust's has few members that are of use outside it.
  if (Owner == "thrust::")
    return isOneOf(Member, {"par", "par_nosync", "tag", "vector", "allocator",
                            "pointer", "reference", "execution_policy",
                            "malloc", "free", "experimental"});
  return Libraries.contains(Owner.str()) ||
         llvm::any_of(All.occurrences(Seen, Member), [&](Place At) {
           return StringRef(All[At.File].namespaceOf(At.Token))
               .starts_with(Inner);
         });
}

std::string Namespaces::ownerOf(Place Use) const {
  const Lexed &Code = All[Use.File];
  const TokenId After = Code.next(Use.Token);
  const StringRef Member =
      Code.is(After, "::") ? Code.text(Code.next(After)) : "";
  if (HasOtherMeaning || Member == "std")
    return "";
  SmallVector<StringRef> Candidates;
  for (const std::string &Owner : Owners) {
    if (isInside(Owner, Use))
      return "";
    if (isOpened(Owner, Use) && mayDeclare(Owner, Member))
      Candidates.push_back(Owner);
  }
  return Candidates.size() == 1 ? Candidates.front().str() : "";
}

void findCudaNamespaces(SourceSearch &Search) {
  std::vector<FileId> Files;
  for (const FileId Main : Search.ccclUnits())
    llvm::append_range(Files, Search.All.Files.closure(Main));
  sortUnique(Files);
  for (const FileId File : Files) {
    if (!Search.All.Files[File].Editable)
      continue;
    const StringRef Text = Search.All.Files.text(File);
    if (!Text.contains("cuda::") && !Text.contains("namespace cuda;"))
      continue;
    const Lexed &Code = Search.All[File];
    std::optional<Namespaces> Known;
    for (const Place At : Search.mentions("cuda", File)) {
      const TokenId Before = Code.prev(At.Token);
      const bool IsLookedUp = Code.is(Before, "namespace")
                                  ? Code.is(Code.prev(Before), "using")
                                  : Code.is(Code.next(At.Token), "::") &&
                                        !Code.isAny(Before, {"::", ".", "->"});
      // A macro's body is looked up where it is expanded.
      if (!IsLookedUp || Code.macroAround(At.Token))
        continue;
      const std::string Owner =
          (Known ? *Known : Known.emplace(Search, File)).ownerOf(At);
      if (!Owner.empty())
        Search
            .report(At, "namespace that Thrust's makes ambiguous",
                    "write " + Owner + "cuda")
            .Fix = {replacing(Code, At.Token, Owner + "cuda")};
    }
  }
}

} // namespace texmigrate
