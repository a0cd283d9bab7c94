// The texture becomes the helper's type, and its binds become member calls.

#include "Plan/HelperNeeds.h"
#include "Plan/HelperSites.h"
#include "Rewrite/PlainForm.h"
#include "Scan/ConvertedCode.h"
#include "llvm/ADT/StringExtras.h"

namespace texmigrate {

std::string Emitter::inThisRuntime(std::string Text) const {
  if (Settings.Uses != Runtime::None)
    return Text;
  constexpr std::pair<StringRef, StringRef> Counterparts[] = {
      {"texshim::TextureReference", HelperBase},
      {"texshim::Texture", HelperTexture},
      {"texshim::Surface", HelperSurface},
      {"texshim::update", UpdatePart}};
  for (const auto &[OfShim, OfHelper] : Counterparts)
    Text = llvm::join(llvm::split(Text, OfShim), OfHelper);
  return Text;
}

/// Takes out an argument with one comma beside it. Blanks go with the comma,
/// but a comment or a directive stays.
static void dropArgument(Editor &Edits, FileId File, TokenRange Argument,
                         bool IsFirst) {
  const Lexed &Code = Edits.All[File];
  auto IsBlankAfter = [&](TokenId T) {
    return Code.next(T) == T + 1 &&
           Code.Source.slice(Code.end(T), Code[T + 1].Offset)
               .trim(" \t\r\n\\")
               .empty();
  };
  const TokenId Comma =
      IsFirst ? Code.next(Argument.Last) : Code.prev(Argument.First);
  Edits.replace(File, Argument, "");
  if (!Code.is(Comma, ","))
    return;
  Edits.replace(
      File, IsBlankAfter(Comma - 1) ? Code.end(Comma - 1) : Code[Comma].Offset,
      IsBlankAfter(Comma) ? Code[Comma + 1].Offset : Code.end(Comma), "");
}

/// `cudaBindTexture(0, &name, data, &format)` becomes `name.bind(data,
/// format)`.
static void rewriteCall(Emitter &Out, Place Callee, const HelperCall &Call) {
  const Lexed &Code = Out.All[Callee.File];
  const TokenId Open =
      callAfter(Code, Callee.Token).value_or(CallSyntax()).Open;
  const TokenRange Old{Code.qualifiedStart(Callee.Token), Code.prev(Open)};
  Out.Edits.replace(Callee.File, Old, Call.Receiver + Call.Member);
  TokenId Front = Code.next(Open);
  for (const TokenRange Argument : Call.Dropped) {
    const bool IsFirst = Argument.First == Front;
    dropArgument(Out.Edits, Callee.File, Argument, IsFirst);
    if (IsFirst)
      Front = Code.next(Code.next(Argument.Last));
  }
  if (Call.FormatAddress)
    Out.Edits.replace({Callee.File, Call.FormatAddress}, "");
}

bool emitHelperSite(Emitter &Out, const Site &Next) {
  if (!Next.is(ApiKind::Call)) {
    const StringRef Type = helperTypeFor(Out.All.text(Next.At));
    Out.Edits.replace(Next.At, Type);
    if (Type != HelperTexture)
      Out.Helper.Parts.insert(Type.str());
    return true;
  }
  const auto Call =
      std::get<HelperCall>(readHelperCall(Out.All, Out.Found, Next.At));
  rewriteCall(Out, Next.At, Call);
  Out.Helper.Parts.insert(Call.Member);
  return !Call.NamesTexture;
}

/// Renames the calls of the shim's update that may be given the texture, which
/// earlier runs have left in wrappers and templates.
static void takeOverUpdates(Emitter &Out, const Cluster &Of) {
  const Sources &All = Out.All;
  for (const Place At :
       All.occurrences(ownFilesSeeing(All, Out.Found, Of.AsOne), "update")) {
    const Lexed &Code = All[At.File];
    if (!isUpdate(Code, At.Token) || !All.Files[At.File].Editable ||
        Out.Edits.isGone(At))
      continue;
    const TokenId Object = Code.prev(Code.closing(Code.next(At.Token)));
    const bool NamesOther =
        llvm::any_of(Out.Found.Declarations, [&](const Declaration &D) {
          return Code.is(Object, D.Identifier);
        });
    if (!Code.is(Object, Of.Name) && (NamesOther || !Of.Escapes))
      continue;
    Out.Edits.replace(At.File, {Code.qualifiedStart(At.Token), At.Token},
                      UpdatePart);
    Out.Helper.Parts.insert(UpdatePart.str());
    Out.needShim(At);
  }
}

void emitBinding(Emitter &Out, const Cluster &Of, const PlainForm &Form,
                 const HelperBinding &Binding) {
  ParameterForm AsParameter{Form.Threads, Binding.Shares};
  Threading &Threads = AsParameter.Threads;
  Threads.ParameterType = Out.inThisRuntime(Threads.ParameterType);
  const bool SpellsType = Threads.ParameterType != Form.Threads.ParameterType;
  for (auto &[Open, Next] : Threads.Lists) {
    // The helper waits for the whole device, so a launch need not name its
    // stream.
    Next.Stream.clear();
    if (SpellsType && Next.isDeclaration())
      Out.needShim(Open);
  }
  if ((Threads.IsTyped && !Threads.Lists.empty()) ||
      !Threads.LaunchArguments.empty())
    Out.Helper.Parts.insert(TypedPart.str());
  for (const Place At : llvm::make_first_range(Threads.LaunchArguments))
    Out.Edits.insertAfter(At, ".object()");
  Threads.LaunchArguments.clear();
  emit(Out, Of, AsParameter);
  takeOverUpdates(Out, Of);
}

void emitHelperGlobal(Emitter &Out, const Cluster &Of, const GlobalForm &Form) {
  Out.Helper.Parts.insert({TypedPart.str(), GlobalPart.str()});
  for (const Declaration *Next : Of.Declarations) {
    const Lexed &Code = Out.All[Next->File];
    Respelling Change{Next, Respelling::Keep, deviceSpecifiers(Form.Memory)};
    if (Next->mayDefine()) {
      // A device variable cannot run the usual constructor.
      Out.Edits.insertAfter({Next->File, Next->Last},
                            " = " + GlobalPart + "()");
      Change.Registration =
          "BOUND_CUDA_GLOBAL(" + Code.spell(Next->Name) +
          (Next->Arguments ? ", " + Code.spell(Next->Arguments) : "") + ")";
    }
    Out.Declarations.push_back(std::move(Change));
  }
  takeOverUpdates(Out, Of);
}

/// The fetches that may be given a parameter of a texture's own type.
static void addTypedFetches(Emitter &Out, const Plan &Decided,
                            ArrayRef<FileId> Around) {
  std::set<std::string> &Parts = Out.Helper.Parts;
  if (!Parts.contains(TypedPart.str()) &&
      llvm::none_of(Out.Found.TypedNames, [&](const TypedName &Next) {
        return llvm::binary_search(Around, Next.At.File);
      }))
    return;
  std::set<Place> OnHandles;
  for (const Outcome &Takes : Decided.Forms)
    if (const auto *Plain = std::get_if<PlainForm>(&Takes))
      for (const Place At : llvm::make_first_range(Plain->Threads.FetchTypes))
        OnHandles.insert(At);
  for (const StringRef Fetch : fetchesOfHelper())
    if (llvm::any_of(Out.All.occurrences(Around, Fetch), [&](Place At) {
          return !OnHandles.contains(At) && !Out.All.isDead(At);
        }))
      Parts.insert({TypedPart.str(), Fetch.str()});
}

/// Whether a filtered 1D fetch may meet a border on an axis that it lacks.
static bool mayBlendInBorder(const Emitter &Out, ArrayRef<FileId> Around) {
  return llvm::any_of(fetchesOfHelper(), [&](StringRef Fetch) {
    return Fetch.starts_with("tex1D") && Fetch != "tex1Dfetch" &&
           !Out.All.occurrences(Around, Fetch).empty();
  });
}

void completeHelper(Emitter &Out, const Plan &Decided) {
  const Sources &All = Out.All;
  for (const Texture &Next : Out.Found.ConvertedTextures)
    if (takesHelper(All, Out.Found, Next))
      for (const Place At : findUsesOfLackedParts(All, Out.Found, Next))
        if (All.Files[At.File].Selected)
          Out.Helper.Parts.insert(All.text(At).str());
  const auto Users = Out.Needs.find(ShimPart::Helper);
  if (Users == Out.Needs.end())
    return;
  std::set<FileId> Files;
  for (const Place At : Users->second)
    Files.insert(At.File);
  std::vector<FileId> Around;
  for (const FileId File : Files)
    llvm::append_range(Around, All.companions(File));
  sortUnique(Around);

  addTypedFetches(Out, Decided, Around);
  if (mayHaveSeveralContexts(All, llvm::to_vector(Files)))
    Out.Helper.Parts.insert(ContextsPart.str());
  for (const Declaration &Next : Out.Found.Declarations)
    if (Next.Arguments && llvm::binary_search(Around, Next.File))
      Out.Helper.Parts.insert(ArgumentsPart.str());
  for (const TypeUse &Next : Out.Found.Types)
    if (const Lexed &Code = All[Next.At.File];
        Code.isAny(Code.next(Next.Whole.Last), {"(", "{"}) &&
        llvm::binary_search(Around, Next.At.File))
      Out.Helper.Parts.insert(ArgumentsPart.str());
  if (mayBlendInBorder(Out, Around))
    Out.Helper.Parts.insert(AxesPart.str());
  for (const StringRef Field : rareFields())
    if (!All.occurrences(Around, Field).empty())
      Out.Helper.Parts.insert(Field.str());
  for (const std::string &Name : namesInHelper())
    if (!All.macrosNamed(Around, Name).empty())
      Out.Helper.Macros.insert(Name);
  Out.Helper.IsPacked =
      llvm::any_of(All.occurrences(Around, "pack"), [&](Place At) {
        return All[At.File].directiveOf(At.Token).Keyword == "pragma";
      });
}

} // namespace texmigrate
