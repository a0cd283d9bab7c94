// Gives classes and lambdas the handles that they hold. As in lists, these
// stand in the order in which their textures are declared, also among those of
// an earlier run.

#include "Rewrite/Emitter.h"
#include "Scan/ObjectTypes.h"
#include "Scan/Uses.h"
#include "llvm/ADT/StringExtras.h"

namespace texmigrate {

using Item = ListChange::Item;

static std::string joinTexts(ArrayRef<Item> Items) {
  return llvm::join(
      llvm::map_range(Items, [](const Item &I) { return StringRef(I.Text); }),
      ", ");
}

/// Whether `Name` is that of a converted texture which is declared after the
/// item's.
static bool ranksAfter(const Emitter &Out, Place Name, const Item &Added) {
  return llvm::any_of(Out.Found.ConvertedTextures, [&](const Texture &Next) {
    const Declaration &First = Out.Found.first(Next);
    return Next.Name == Out.All.text(Name) && !First.isMember() &&
           &First > Added.Rank &&
           llvm::binary_search(Out.All.companions(Name.File), First.File);
  });
}

/// For a list that is not empty, and whose items start with their names.
static void addToList(Emitter &Out, FileId File, ArrayRef<TokenRange> Existing,
                      const Item &Added) {
  const Place Last{File, Existing.back().First};
  const std::string Blank = Existing.size() > 1 && Out.Edits.startsLine(Last)
                                ? Out.Edits.newLineLike(Last)
                                : " ";
  const auto *Later = llvm::find_if(Existing, [&](TokenRange Next) {
    return ranksAfter(Out, {File, Next.First}, Added);
  });
  if (Later == Existing.end())
    Out.Edits.insertAfter({File, Existing.back().Last},
                          "," + Blank + Added.Text);
  else
    Out.Edits.insertBefore({File, Later->First}, Added.Text + "," + Blank);
}

/// Before the first public method, and any comment on it.
static void addBeforeMethods(Emitter &Out, const ClassShape &Class,
                             const Twine &Text) {
  const Place Method{Class.File, Class.FirstPublicMethod};
  const Lexed &Code = Out.All[Class.File];
  if (Code[Method.Token - 1].Directive)
    Out.Edits.addStatementBefore(Method, Text);
  else
    Out.Edits.addStatementAfter(Method, Method.Token - 1, Text);
}

static void addMember(Emitter &Out, const ClassShape &Class,
                      const Item &Added) {
  const auto Later =
      llvm::find_if(Class.Fields, [&](const ClassShape::Field &Next) {
        return ranksAfter(Out, {Class.File, Next.Name}, Added);
      });
  if (Later != Class.Fields.end())
    Out.Edits.addStatementBefore({Class.File, Later->Specifiers.First},
                                 Added.Text + ";");
  else if (Class.Fields.empty())
    addBeforeMethods(Out, Class, Added.Text + ";");
  else
    Out.Edits.addStatementAfter(
        {Class.File, Class.Fields.back().Specifiers.First},
        Class.Fields.back().Semicolon, Added.Text + ";");
}

static std::string initializerOf(StringRef Name) {
  return (Name + "(" + Name + ")").str();
}

static void writeConstructor(Emitter &Out, const ClassChange &Change) {
  const Threading::Holder &Class = Change.Class;
  const Lexed &Code = Out.All[Class.Shape.File];
  std::vector<std::string> Parameters, Initializers;
  for (const TokenRange Base : Class.Shape.Bases)
    if (const TokenId Name = nameBefore(Code, Base.Last + 1);
        Class.ZeroesFields && !isInParallelLibrary(Code, Name) &&
        !Code.is(Code.qualifierOf(Name), "std"))
      Initializers.push_back(Code.spell(Base) + "()");
  for (const ClassShape::Field &Next : Class.Shape.Fields) {
    if (Class.TakesFields) {
      const bool Adjoins =
          Code.end(Next.Specifiers.Last) == Code[Next.Declarator.First].Offset;
      Parameters.push_back(Code.spell(Next.Specifiers) + (Adjoins ? "" : " ") +
                           Code.spell(Next.Declarator));
      Initializers.push_back(initializerOf(Code.text(Next.Name)));
    } else if (Class.ZeroesFields && !Next.HasInitializer) {
      Initializers.push_back(Code.text(Next.Name).str() + "()");
    }
  }
  for (const Item &Added : Change.Parameters)
    Parameters.push_back(Added.Text);
  for (const Item &Added : Change.Initializers)
    Initializers.push_back(Added.Text);
  addBeforeMethods(
      Out, Class.Shape,
      Twine(Class.IsMadeOnDevice && Class.IsMadeOnHost ? "__host__ " : "") +
          (Class.IsMadeOnDevice ? "__device__ " : "") +
          (Class.TakesFields && !Change.NamesTexture ? "" : "explicit ") +
          Code.text(Class.Shape.Body->Name) + "(" +
          llvm::join(Parameters, ", ") + ")" +
          (Initializers.empty() ? "" : " : ") + llvm::join(Initializers, ", ") +
          " {}");
}

static void completeConstructor(Emitter &Out, Place Name,
                                ArrayRef<Item> Initializers) {
  const Lexed &Code = Out.All[Name.File];
  const TokenId First = Name.Token + 2;
  const auto Class =
      Out.Holders.Classes.find({Name.File, Code.scopeOf(Name.Token).Name});
  // It must not become a conversion from numbers, or take a handle unseen.
  if ((Code.is(Code.is(First, "void") ? First + 1 : First, ")") ||
       (Class != Out.Holders.Classes.end() && Class->second.NamesTexture)) &&
      !Code.qualifierOf(Name.Token) &&
      llvm::none_of(llvm::seq(Code.statementStart(Name.Token), Name.Token),
                    [&](TokenId T) { return Code.is(T, "explicit"); }))
    Out.Edits.insertBefore(Name, "explicit ");
  const Scope *Body = definitionAt(Code, Name.Token);
  const SmallVector<TokenRange, 4> Existing = initializersOf(Code, Name.Token);
  if (const TokenId After = Code.closing(Name.Token + 1) + 1;
      Code.is(After, "=")) {
    Out.Edits.replace(
        Name.File, {After, After + 2},
        (Initializers.empty() ? "" : ": " + joinTexts(Initializers) + " ") +
            "{}");
    return;
  }
  if (!Body || Initializers.empty())
    return;
  if (Existing.empty())
    Out.Edits.insertAfter({Name.File, Code.prev(Body->Open)},
                          " : " + joinTexts(Initializers));
  else if (!Code.is(Existing.front().First, Code.text(Name.Token)))
    for (const Item &Added : Initializers)
      addToList(Out, Name.File, Existing, Added);
}

static void setMemberBefore(Emitter &Out, Place Use, const Item &Added) {
  const Lexed &Code = Out.All[Use.File];
  TokenId Start = Code.wholeStatementStart(Use.Token);
  while (Code.is(Start - 1, ";")) {
    const TokenId Earlier = Code.statementStart(Start - 1);
    if (!Code.is(Earlier, Code.text(Use.Token)) || !Code.is(Earlier + 1, ".") ||
        !ranksAfter(Out, {Use.File, Earlier + 2}, Added))
      break;
    Start = Earlier;
  }
  Out.Edits.addStatementBefore({Use.File, Start}, Added.Text);
}

/// Without the shim, a bind has become a call that starts with the name.
static void qualify(Emitter &Out, Place At, StringRef Qualifier) {
  const Lexed &Code = Out.All[At.File];
  if (Out.Edits.isGone(At))
    At.Token = Code.qualifiedStart(Code.calleeOf(Code[At.Token].Bracket));
  Out.Edits.insertFirst(At.File, Out.All.offset(At), Qualifier);
}

void emitHolders(Emitter &Out, const Cluster &Of, const Threading &Threads,
                 function_ref<std::string(const Threading::List &)> ItemFor) {
  for (const auto &[At, Next] : Threads.Lists)
    if (Next.Goes == Threading::List::AfterName)
      Out.Holders.Variables[At].push_back({&Of.first(), ItemFor(Next)});
    else if (Next.Goes == Threading::List::InMember)
      Out.Holders.Uses[At].push_back(
          {&Of.first(),
           (Out.All.text(At) + "." + Threads.Name + " = " + ItemFor(Next) + ";")
               .str()});
    else if (Next.Goes == Threading::List::InCaptures)
      Out.Holders.Captures[At].push_back(
          {&Of.first(), Threads.Name + " = " + ItemFor(Next)});
  const std::string Declared = Threads.ParameterType + " " + Threads.Name;
  std::map<StringRef, Item> Initializers; // By the name of the class.
  for (const auto &[At, Class] : Threads.Held.Classes) {
    ClassChange &Change = Out.Holders.Classes[At];
    Change.Class = Class;
    Change.NamesTexture |= !Class.OwnTexture.empty();
    std::string Value = Threads.Name;
    if (Class.OwnTexture.empty())
      Change.Parameters.push_back({&Of.first(), Declared});
    else
      Value = ItemFor({.Is = Threading::List::Launch,
                       .Function = At,
                       .Variable = Class.OwnTexture});
    if (Class.HasMember) {
      Change.Members.push_back({&Of.first(), Declared});
      Change.Initializers.push_back(
          {&Of.first(), Threads.Name + "(" + Value + ")"});
      Initializers.emplace(Out.All.text(At), Change.Initializers.back());
    }
    if (StringRef(Declared).starts_with("texshim"))
      Out.needShim(At);
  }
  for (const Place At : Threads.Held.Constructors) {
    std::vector<Item> &Added = Out.Holders.Constructors[At];
    if (const auto Known = Initializers.find(Out.All.text(At));
        Known != Initializers.end())
      Added.push_back(Known->second);
  }
  Out.Holders.Qualifiers.insert(Threads.Held.Qualifiers.begin(),
                                Threads.Held.Qualifiers.end());
}

void rewriteHolders(Emitter &Out) {
  auto Sort = [](std::vector<Item> &Items) {
    llvm::stable_sort(
        Items, [](const Item &A, const Item &B) { return A.Rank < B.Rank; });
  };
  for (ClassChange &Change : llvm::make_second_range(Out.Holders.Classes)) {
    Sort(Change.Members);
    Sort(Change.Parameters);
    Sort(Change.Initializers);
    for (const Item &Added : Change.Members)
      addMember(Out, Change.Class.Shape, Added);
    if (Change.Class.Shape.Constructors.empty())
      writeConstructor(Out, Change);
  }
  for (auto &[Name, Initializers] : Out.Holders.Constructors) {
    Sort(Initializers);
    completeConstructor(Out, Name, Initializers);
  }
  for (auto &[Name, Arguments] : Out.Holders.Variables) {
    Sort(Arguments);
    Out.Edits.insertAfter(Name, "(" + joinTexts(Arguments) + ")");
  }
  for (auto &[Use, Statements] : Out.Holders.Uses) {
    Sort(Statements);
    for (const Item &Added : Statements)
      setMemberBefore(Out, Use, Added);
  }
  for (auto &[Open, Captures] : Out.Holders.Captures) {
    Sort(Captures);
    const Lexed &Code = Out.All[Open.File];
    const SmallVector<TokenRange, 4> Existing =
        Code.items(Open.Token, Code.closing(Open.Token), true);
    if (Existing.empty())
      Out.Edits.insertAfter(Open, joinTexts(Captures));
    else
      for (const Item &Added : Captures)
        addToList(Out, Open.File, Existing, Added);
  }
  for (const auto &[At, Qualifier] : Out.Holders.Qualifiers)
    qualify(Out, At, Qualifier);
}

} // namespace texmigrate
