// Gives each texture variable the storage of its form.

#include "Rewrite/Emitter.h"
#include "llvm/ADT/StringExtras.h"

namespace texmigrate {

std::string convertedType(const Lexed &Code, const TypeUse &Type) {
  if (!Type.Aliases.empty())
    return Code.spell(Type.Whole);
  return findApi(Code.text(Type.At.Token))->Replacement +
         Code.spell({Code.next(Type.At.Token), Type.Whole.Last});
}

void addAfterDeclaration(Emitter &Out, Place Head, TokenId Last,
                         const Twine &Statement) {
  // A macro can leave the semicolon to its user.
  const TokenId Semicolon = Out.All[Head.File].next(Last);
  if (Out.All[Head.File].is(Semicolon, ";"))
    Out.Edits.addStatementAfter(Head, Semicolon, Statement + ";");
  else
    Out.Edits.insertAfter({Head.File, Last}, "; " + Statement);
}

namespace {

/// One statement, which may declare several textures.
class StatementRewriter {
public:
  StatementRewriter(Emitter &Out, ArrayRef<Respelling> Declarators)
      : Out(Out), Declarators(Declarators),
        First(*Declarators.front().Declared), Type(Out.Found.Types[First.Type]),
        Code(Out.All[First.File]) {}

  void run() {
    rewriteHead(Declarators.front());
    SmallVector<StringRef> Registrations;
    for (const auto &[Index, Next] : llvm::enumerate(Declarators)) {
      if (Index && (Next.Storage != Declarators[Index - 1].Storage ||
                    Next.Specifiers != Declarators[Index - 1].Specifiers))
        split(Next);
      rewriteInitializer(Next);
      if (!Next.Registration.empty())
        Registrations.push_back(Next.Registration);
      if (!Next.Registration.empty() || Next.IsOwned ||
          Next.Storage == Respelling::ByLinkage)
        Out.needShim(First.place());
    }
    if (!Registrations.empty())
      addAfterDeclaration(Out, {First.File, First.Head},
                          Declarators.back().Declared->Last,
                          llvm::join(Registrations, "; "));
  }

private:
  void rewriteInitializer(const Respelling &Next) {
    const TokenRange Initializer = Next.Declared->Initializer;
    if (Initializer && !Next.Registration.empty()) {
      Out.Edits.replace(First.File, Code.end(Code.prev(Initializer.First)),
                        Code.end(Initializer.Last), "");
      for (TokenId T = Initializer.First; T <= Initializer.Last; ++T)
        Out.Edits.markGone({First.File, T});
    } else if (Code.is(Initializer.First, "=")) {
      // A copy of a texture cannot be bound.
      Out.Edits.replace(First.File, Initializer,
                        "{" + Code.spell(Next.Declared->Arguments) + "}");
    }
  }

  std::string storageOf(const Respelling &Next) const {
    const std::string Words = Code.spell(First.StorageWords);
    return Next.Storage == Respelling::Keep ? Words
           : Next.Storage == Respelling::MakeStatic
               ? "static"
               : "TEXSHIM_LINKAGE(" + Words + ")";
  }

  void rewriteHead(const Respelling &Next) {
    // Attributes in square brackets have to stay in front.
    const TokenId Start = Code.isAny(First.Head, {"thread_local", "__thread"})
                              ? First.Head
                              : Type.Whole.First;
    if (Next.Storage != Respelling::Keep && First.StorageWords)
      Out.Edits.replace(First.File, First.StorageWords, storageOf(Next));
    else if (Next.Storage != Respelling::Keep)
      Out.Edits.insertBefore({First.File, Start}, storageOf(Next) + " ");
    if (!Next.Specifiers.empty())
      Out.Edits.insertBefore({First.File, Type.Whole.First}, Next.Specifiers);
    if (Next.IsOwned) {
      Out.Edits.insertBefore({First.File, Type.Whole.First}, "texshim::Owned<");
      Out.Edits.insertAfter({First.File, Type.Whole.Last}, ">");
    }
    // A constant could be folded to its initial zero. The old specifiers would
    // be repeated, or wrong.
    for (TokenId T = First.Head; T && T < First.Name.First; T = Code.next(T)) {
      if (Type.Whole.contains(T))
        continue;
      if (Code.isAny(T, {"__device__", "__constant__", "volatile"}) ||
          (Code.is(T, "const") && !First.isMember()))
        Out.Edits.removeWord({First.File, T});
      else if (Code.is(T, "__thread"))
        Out.Edits.replace({First.File, T}, "thread_local");
    }
  }

  void split(const Respelling &Next) {
    const Place Comma{First.File, Next.Declared->Separator};
    Out.Edits.replace(Comma, ";");
    const std::string Words = storageOf(Next);
    const bool IsTight =
        Code.end(Comma.Token) == Code[Code.next(Comma.Token)].Offset;
    Out.Edits.insertBefore({First.File, Code.next(Comma.Token)},
                           (IsTight ? " " : "") + Words +
                               (Words.empty() ? "" : " ") + Next.Specifiers +
                               Out.inThisRuntime(convertedType(Code, Type)) +
                               " ");
  }

  Emitter &Out;
  ArrayRef<Respelling> Declarators;
  const Declaration &First;
  const TypeUse &Type;
  const Lexed &Code;
};

} // namespace

void rewriteDeclarations(Emitter &Out) {
  std::map<unsigned, std::vector<Respelling>> ByStatement;
  for (const Respelling &Next : Out.Declarations)
    ByStatement[Next.Declared->Type].push_back(Next);
  for (auto &Statement : llvm::make_second_range(ByStatement)) {
    llvm::sort(Statement, [](const auto &A, const auto &B) {
      return A.Declared->Name.First < B.Declared->Name.First;
    });
    StatementRewriter(Out, Statement).run();
  }
}

} // namespace texmigrate
