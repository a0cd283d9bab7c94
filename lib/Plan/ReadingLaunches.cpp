#include "Plan/ReadingLaunches.h"
#include "Scan/KernelUses.h"
#include "Scan/Signatures.h"
#include "Scan/Uses.h"
#include "Syntax/Macros.h"

namespace texmigrate {
namespace {

/// How code that has a name gets to read the texture.
enum class Reads { ByNaming, ByCalling, ByHavingObject };

class LaunchFinder {
public:
  LaunchFinder(const Sources &All, const Survey &Found, ArrayRef<FileId> Seeing,
               ArrayRef<Place> Mentions)
      : All(All), Found(Found), Seeing(Seeing.vec()) {
    for (const Place At : Mentions)
      Pending.emplace_back(At, Reads::ByNaming);
  }

  ReadingLaunches run() {
    while (!Pending.empty()) {
      const auto [At, How] = Pending.back();
      Pending.pop_back();
      if (All[At.File].isCode(At.Token) && !All.isDead(At) &&
          !Found.Others->isForeign(At))
        visit(At, How);
    }
    return std::move(Result);
  }

private:
  /// Whether a file that does not see the texture has the function by linking.
  bool isLinkedFrom(FileId File, StringRef Name) const {
    const std::vector<Signature> Declared =
        signaturesNamed(All, All.companions(File), Name);
    return !Declared.empty() &&
           llvm::none_of(Declared, [&](const Signature &Function) {
             return Function.Body &&
                    !llvm::binary_search(Seeing, Function.Name.File);
           });
  }

  void follow(Place Name, Reads How, bool MayBeLinked = false) {
    const Lexed &Code = All[Name.File];
    const StringRef Text = Code.text(Name.Token);
    Result.AreAll &= Name && !Code.isMacroParameter(Name.Token) &&
                     !Code.is(Code.prev(Name.Token), "##");
    if (!Name || !Followed.emplace(Text, How).second)
      return;
    for (const FileId File : MayBeLinked ? All.filesMentioning(Text) : Seeing)
      if (llvm::binary_search(Seeing, File) ||
          (isCFamily(All.Files[File].Kind) && isLinkedFrom(File, Text)))
        for (const TokenId T : All.occurrences(File, Text))
          Pending.push_back({{File, T}, How});
  }

  void followFunction(Place Name) {
    const Lexed &Code = All[Name.File];
    const TokenId Class = Code.scopeOf(Name.Token).Is == Scope::Class
                              ? Code.scopeOf(Name.Token).Name
                              : Code.qualifierOf(Name.Token);
    Result.AreAll &= All.macrosNamed(Seeing, All.text(Name)).empty();
    if (Code.is(Name.Token, "operator") ||
        Code.is(Code.prev(Name.Token), "operator") ||
        (Class && Code.isAny(Name.Token, {Code.text(Class), "begin", "end"})))
      follow({Name.File, Class}, Reads::ByHavingObject);
    else
      follow(Name, Reads::ByCalling,
             !headMayHave(All, Seeing, Name, {"static"}));
  }

  /// A definition need not repeat what its prototype says.
  bool runsOnDevice(Place Function) const {
    auto SaysSo = [&](Place Name) {
      return headMayHave(All, Seeing, Name, {"__global__", "__device__"});
    };
    return SaysSo(Function) ||
           llvm::any_of(signaturesNamed(All, Seeing, All.text(Function)),
                        [&](const Signature &Other) {
                          return !Other.Body && SaysSo(Other.Name);
                        });
  }

  void visit(Place At, Reads How) {
    const Lexed &Code = All[At.File];
    if (signatureAt(All, At) || Code.isInUsingDeclaration(At.Token))
      return;
    const std::optional<CallSyntax> Call = callAfter(Code, At.Token);
    const Scope *Function = Code.enclosing(At.Token, Scope::Function),
                *Lambda = Code.enclosing(At.Token, Scope::Lambda);
    if (Function && runsOnDevice({At.File, Function->Name})) {
      // An address that is taken here may be called by any kernel.
      Result.AreAll &= How != Reads::ByCalling || Call ||
                       !Code.isAny(Code.prev(At.Token), {"=", "&"});
      followFunction({At.File, Function->Name});
    } else if (Lambda && Code.headHas(*Lambda, {"__device__"})) {
      Result.AreAll = false;
    } else if (How == Reads::ByCalling && Call && Call->ConfigOpen) {
      Result.Kernels.insert(At);
    } else if (Function || Lambda) {
      visitOnHost(At, How);
    } else if (const Directive *Macro = Code.macroAround(At.Token)) {
      follow({At.File, Macro->Argument},
             How == Reads::ByCalling && Call ? Reads::ByNaming : How);
    } else {
      visitDeclaration(At, How);
    }
  }

  void visitOnHost(Place At, Reads How) {
    const Lexed &Code = All[At.File];
    if (How == Reads::ByHavingObject) {
      const TokenId Kernel = functionCalledAt(Code, Code[At.Token].Bracket);
      if (callAfter(Code, Kernel).value_or(CallSyntax()).ConfigOpen)
        Result.Kernels.insert({At.File, Kernel});
      else
        Result.AreAll = false;
    } else if (How == Reads::ByCalling) {
      Result.AreAll &=
          callAfter(Code, At.Token) ||
          Code.isAny(Code.prev(At.Token), {".", "->"}) ||
          isOnlyInspected(All.unit(All.Files.unitsOf(At.File).front()), At);
    }
  }

  /// Such a macro may make a kernel of its argument.
  bool isInMacroArgument(Place At) const {
    const Lexed &Code = All[At.File];
    for (TokenId T = At.Token; T;
         T = Code[T].Bracket ? Code[T].Bracket : Code.scopeOf(T).Open)
      if (Code.is(T, "(") &&
          mayStandFor(All, Seeing, Code.text(Code.calleeOf(T)),
                      {"__global__", "{"}) &&
          !Code.text(Code.calleeOf(T)).starts_with("TEXSHIM_"))
        return true;
    return false;
  }

  void visitDeclaration(Place At, Reads How) {
    const Lexed &Code = All[At.File];
    TokenId Open = Code[At.Token].Bracket;
    while (Code[Open].Bracket)
      Open = Code[Open].Bracket;
    const Scope &Around = Code.scopeOf(At.Token);
    if (const Place Owner{At.File, ownerOfList(Code, Open)};
        signatureAt(All, Owner) && runsOnDevice(Owner))
      followFunction(Owner);
    else if (Around.Is == Scope::Class)
      follow({At.File, Around.Name}, Reads::ByHavingObject);
    else if (How == Reads::ByNaming)
      Result.AreAll &= !isInMacroArgument(At) &&
                       !headMayHave(All, Seeing, At, {"__device__"});
    else
      Result.AreAll &= How == Reads::ByHavingObject &&
                       (Code.isAny(Code.prev(At.Token), {"struct", "class"}) ||
                        Code.is(Code.next(At.Token), "::"));
  }

  const Sources &All;
  const Survey &Found;
  const std::vector<FileId> Seeing;
  std::vector<std::pair<Place, Reads>> Pending;
  std::set<std::pair<StringRef, Reads>> Followed;
  ReadingLaunches Result;
};

} // namespace

ReadingLaunches findReadingLaunches(const Sources &All, const Survey &Found,
                                    const Texture &Of) {
  const std::vector<FileId> Seeing = filesSeeing(All, Found, Of);
  return findReadingLaunches(All, Found, Seeing,
                             mentionsOf(All, Found, Of, Seeing));
}

ReadingLaunches findReadingLaunches(const Sources &All, const Survey &Found,
                                    ArrayRef<FileId> Seeing,
                                    ArrayRef<Place> Mentions) {
  return LaunchFinder(All, Found, Seeing, Mentions).run();
}

} // namespace texmigrate
