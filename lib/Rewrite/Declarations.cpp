// Gives each texture variable the storage of its form.

#include "Rewrite/Rewrite.h"

namespace texmigrate {

StringRef deviceSpecifiers(const Config &Settings) {
  return Settings.Memory == GlobalMemory::Constant ? "__device__ __constant__ "
                                                   : "__device__ ";
}

std::string convertedType(const Lexed &Code, const TypeUse &Type) {
  if (!Type.Aliases.empty())
    return Code.spell(Type.Whole);
  return findApi(Code.text(Type.At.Token))->Replacement +
         Code.spell({Code.next(Type.At.Token), Type.Whole.Last});
}

namespace {

/// One statement, which may declare several textures.
class StatementRewriter {
public:
  struct Declarator {
    const Declaration *Declared;
    Form Takes;
    bool IsShared; ///< Declared `extern` somewhere.
    bool IsUnitCopy;
  };

  StatementRewriter(Rewrite &Job, ArrayRef<Declarator> All)
      : Job(Job), All(All), First(*All.front().Declared),
        Type(Job.Found.Types[First.Type]), Code(Job.All[First.File]) {}

  void run() {
    rewriteHead();
    std::string Registrations;
    for (const auto &[Index, Next] : llvm::enumerate(All)) {
      const Declaration &Declared = *Next.Declared;
      if (Index && specifiersOf(Next) != specifiersOf(All[Index - 1]))
        split(Next);
      if (Next.Takes == Form::Global) {
        Registrations +=
            (Registrations.empty() ? "" : "; ") +
            (Next.IsUnitCopy ? "TEXSHIM_SHARE(" + Declared.Identifier + ")"
                             : registrationOf(Declared));
        if (Declared.Initializer)
          Job.Edits.replace(First.File,
                            Code.end(Code.prev(Declared.Initializer.First)),
                            Code.end(Declared.Initializer.Last), "");
        for (TokenId T = Declared.Initializer.First;
             T && T <= Declared.Initializer.Last; ++T)
          Job.Edits.markGone({First.File, T});
      } else if (Code.is(Declared.Initializer.First, "=")) {
        Job.Edits.replace(First.File, Declared.Initializer,
                          "{" + Code.spell(Declared.Arguments) + "}");
      }
    }
    if (Registrations.empty())
      return;
    // A macro can leave the semicolon to its user.
    const TokenId Last = All.back().Declared->Last, Semicolon = Code.next(Last);
    if (Code.is(Semicolon, ";"))
      Job.Edits.addStatementAfter({First.File, First.Head}, Semicolon,
                                  Registrations + ";");
    else
      Job.Edits.insertAfter({First.File, Last}, "; " + Registrations);
    Job.Needs[ShimPart::Runtime].insert(First.place());
  }

private:
  std::string registrationOf(const Declaration &Declared) const {
    return "TEXSHIM_REGISTER(" + Code.spell(Declared.Name) +
           (Declared.Arguments ? ", " + Code.spell(Declared.Arguments) : "") +
           ")";
  }

  /// References of one name in several units linked, and host objects would
  /// not.
  std::string specifiersOf(const Declarator &Next) const {
    if (Next.Takes == Form::Global)
      return deviceSpecifiers(Job.Settings).str();
    const bool IsLocal = First.IsStatic || Code.inUnnamedNamespace(First.Head);
    return Next.Takes == Form::Parameter && !Next.IsShared && !IsLocal
               ? "static "
               : "";
  }

  void rewriteHead() {
    if (All.front().IsUnitCopy && First.IsExtern)
      Job.Edits.replace({First.File, First.Head}, "static");
    else if (All.front().IsUnitCopy)
      Job.Edits.insertBefore({First.File, First.Head}, "static ");
    const std::string Added = specifiersOf(All.front());
    if (!Added.empty())
      Job.Edits.insertBefore(
          {First.File, Added == "static " ? First.Head : Type.Whole.First},
          Added);
    if (First.Lives == Storage::Member || First.Lives == Storage::ThreadLocal) {
      Job.Edits.insertBefore({First.File, Type.Whole.First}, "texshim::Owned<");
      Job.Edits.insertAfter({First.File, Type.Whole.Last}, ">");
      Job.Needs[ShimPart::Runtime].insert(First.place());
    }
    // A constant could be folded to its initial zero. The old specifiers would
    // be repeated, or wrong.
    for (TokenId T = First.Head; T && T < First.Name.First; T = Code.next(T)) {
      if (Type.Whole.contains(T))
        continue;
      if (Code.isAny(T, {"__device__", "__constant__", "volatile"}) ||
          (Code.is(T, "const") && First.Lives != Storage::Member))
        Job.Edits.removeWord({First.File, T});
      else if (Code.is(T, "__thread"))
        Job.Edits.replace({First.File, T}, "thread_local");
    }
  }

  void split(const Declarator &Next) {
    const Place Comma{First.File, Next.Declared->Separator};
    Job.Edits.replace(Comma, ";");
    const StringRef Kept = First.IsExtern   ? "extern "
                           : First.IsStatic ? "static "
                                            : "";
    const bool IsTight =
        Code.end(Comma.Token) == Code[Code.next(Comma.Token)].Offset;
    Job.Edits.insertBefore({First.File, Code.next(Comma.Token)},
                           (IsTight ? " " : "") + Kept + specifiersOf(Next) +
                               convertedType(Code, Type) + " ");
  }

  Rewrite &Job;
  ArrayRef<Declarator> All;
  const Declaration &First;
  const TypeUse &Type;
  const Lexed &Code;
};

} // namespace

void rewriteDeclarations(Rewrite &Job) {
  std::map<unsigned, std::vector<StatementRewriter::Declarator>> ByStatement;
  for (const auto &[Index, Next] : llvm::enumerate(Job.Found.Textures)) {
    const TexturePlan &Chosen = Job.Decided.Textures[Index];
    if (!Chosen.isConverted())
      continue;
    if (Chosen.Plain) {
      rewritePlainBinding(Job, Index);
      continue;
    }
    const bool IsShared = llvm::any_of(Next.Declarations, [&](unsigned I) {
      return Job.Found.Declarations[I].IsExtern;
    });
    for (const unsigned Member : Next.Declarations) {
      const Declaration &Declared = Job.Found.Declarations[Member];
      if (Declared.Lives == Storage::StaticMember)
        rewriteStaticMember(Job, Index, Declared);
      else if (Chosen.Copies.DropsDefinition && !Declared.IsExtern)
        Job.Edits.remove(
            Declared.File,
            {Declared.Head, Job.All[Declared.File].next(Declared.Last)});
      else
        ByStatement[Declared.Type].push_back(
            {&Declared, Chosen.Takes, IsShared, Chosen.Copies.AreUsed});
    }
  }
  for (auto &Statement : llvm::make_second_range(ByStatement)) {
    llvm::sort(Statement, [](const auto &A, const auto &B) {
      return A.Declared->Name.First < B.Declared->Name.First;
    });
    StatementRewriter(Job, Statement).run();
  }
}

} // namespace texmigrate
