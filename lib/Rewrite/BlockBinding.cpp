// Writes a binding out as plain CUDA: descriptors, an object, and its
// destruction.

#include "Rewrite/PlainForm.h"

namespace texmigrate {
namespace {

TokenId semicolonAfter(const Lexed &Code, TokenId T) {
  while (T && !Code.is(T, ";"))
    T = Code.next(T);
  return T;
}

class BlockRewriter {
public:
  BlockRewriter(Emitter &Out, const Cluster &Of, const PlainForm &Form)
      : Out(Out), Declared(Of.first()),
        Plain(std::get<BlockBinding>(Form.Binding.Kept)),
        Code(Out.All[Plain.File]), IsGlobal(Form.IsGlobal), Name(Of.Name),
        Object(IsGlobal ? localName(Name, "Object") : Name),
        Sampler(localName(Name, "Sampler")),
        Resource(localName(Name, "Resource")),
        Kind(Plain.IsSurface ? "Surface" : "Texture") {}

  void run() {
    rewriteDeclaration();
    setApartFromEarlierBind();
    if (!Plain.IsSurface)
      rewriteSampler();
    rewriteBind();
  }

  void rewriteRelease(bool Waits) {
    const std::string Wait = "cudaDeviceSynchronize();",
                      Destroy = "cudaDestroy" + Kind + "Object(" + Object + ")";
    if (Waits)
      addAtEnd(Wait);
    if (Plain.Unbind)
      replaceCall(Plain.Unbind, Destroy);
    else
      addAtEnd(Destroy + ";");
  }

private:
  Place statementOf(TokenId T) const {
    return {Plain.File, Code.wholeStatementStart(T)};
  }

  void addAtEnd(const Twine &Statement) {
    if (Plain.Unbind)
      Out.Edits.addStatementBefore(statementOf(Plain.Unbind), Statement);
    else if (Code.is(Plain.DestroyBefore, "}"))
      Out.Edits.addStatementAfter(statementOf(Plain.Bind),
                                  Code.prev(Plain.DestroyBefore), Statement);
    else
      Out.Edits.addStatementBefore({Plain.File, Plain.DestroyBefore},
                                   Statement);
  }

  void replaceCall(TokenId Callee, const Twine &Text) {
    Out.Edits.replace(
        Plain.File,
        {Callee, callAfter(Code, Callee).value_or(CallSyntax()).Close}, Text);
  }

  void rewriteDeclaration() {
    const Lexed &Home = Out.All[Declared.File];
    if (IsGlobal)
      Out.Edits.replace(Declared.File, {Declared.Head, Declared.Last},
                        "static " + deviceSpecifiers(Out.Settings.Memory) +
                            "cuda" + Kind + "Object_t " + Name);
    else
      Out.Edits.remove(Declared.File,
                       {Declared.Head, Home.next(Declared.Last)});
  }

  /// Two binds on adjacent lines become two paragraphs.
  void setApartFromEarlierBind() {
    const Place First = statementOf(Plain.Bind);
    const TokenId End = First.Token - 1;
    const unsigned Start = lineStart(Code.Source, Out.All.offset(First));
    if (Plain.Fields.empty() && Code.is(End, ";") &&
        nextLineStart(Code.Source, Code.end(End)) == Start &&
        Code.text({Code.wholeStatementStart(End - 1), End})
            .contains("cudaBind"))
      Out.Edits.insertFirst(Plain.File, Start, lineEndAt(Code.Source, Start));
  }

  /// The axes whose address mode can matter.
  int countAxes() const {
    if (Plain.Resource.front().second == "cudaResourceTypeLinear")
      return 0;
    const Lexed &Home = Out.All[Declared.File];
    const TypeUse &Type = Out.Found.Types[Declared.Type];
    const SmallVector<TokenRange, 4> Arguments =
        Home.items(Home.next(Type.At.Token), Type.Whole.Last, true);
    const bool IsPlane =
        Arguments.size() > 1 &&
        isOneOf(Home.spell(Arguments[1]),
                {"2", "cudaTextureType2D", "cudaTextureType2DLayered"});
    return IsPlane ? 2 : 3;
  }

  /// A zeroed cudaTextureDesc wraps, where a reference clamped.
  void rewriteSampler() {
    const Lexed &Home = Out.All[Declared.File];
    std::vector<std::string> Given;
    if (Declared.Arguments)
      for (const TokenRange Argument :
           Home.items(Home.prev(Declared.Arguments.First),
                      Home.next(Declared.Arguments.Last)))
        Given.push_back(Home.spell(Argument));
    std::vector<std::pair<std::string, std::string>> Defaults;
    for (const int Axis : llvm::seq(countAxes()))
      Defaults.emplace_back("addressMode[" + std::to_string(Axis) + "]",
                            Given.size() > 2 && (!Axis || !Plain.Is1D)
                                ? Given[2]
                                : "cudaAddressModeClamp");
    if (Given.size() > 1)
      Defaults.emplace_back("filterMode", Given[1]);
    if (!Given.empty())
      Defaults.emplace_back("normalizedCoords", Given[0]);
    if (Plain.IsNormalized)
      Defaults.emplace_back("readMode", "cudaReadModeNormalizedFloat");

    for (const TokenId T : Plain.Fields) {
      const TokenId Field = Code.next(Code.next(T));
      const std::string Set =
          Code.is(Field, "normalized")
              ? "normalizedCoords"
              : Code.spell({Field, Code.is(Code.next(Field), "[")
                                       ? Code.closing(Code.next(Field))
                                       : Field});
      llvm::erase_if(Defaults,
                     [&](const auto &Default) { return Default.first == Set; });
    }
    const Place First =
        statementOf(Plain.Fields.empty() ? Plain.Bind : Plain.Fields.front());
    Out.Edits.addStatementBefore(First,
                                 "cudaTextureDesc " + Sampler + " = {};");
    // The author's own settings read best first.
    for (const auto &[Field, Value] : Defaults) {
      const std::string Statement = Sampler + "." + Field + " = " + Value + ";";
      if (Plain.Fields.empty())
        Out.Edits.addStatementBefore(First, Statement);
      else
        Out.Edits.addStatementAfter(statementOf(Plain.Fields.back()),
                                    semicolonAfter(Code, Plain.Fields.back()),
                                    Statement);
    }
    for (const TokenId T : Plain.Fields) {
      Out.Edits.replace(Plain.File, {Code.qualifiedStart(T), T}, Sampler);
      if (const TokenId Field = Code.next(Code.next(T));
          Code.is(Field, "normalized"))
        Out.Edits.replace({Plain.File, Field}, "normalizedCoords");
    }
  }

  void rewriteBind() {
    const Place First = statementOf(Plain.Bind);
    Out.Edits.addStatementBefore(First,
                                 "cudaResourceDesc " + Resource + " = {};");
    for (const auto &[Field, Value] : Plain.Resource)
      Out.Edits.addStatementBefore(First, Resource + "." + Field + " = " +
                                              Value + ";");
    Out.Edits.addStatementBefore(First, "cuda" + Kind + "Object_t " + Object +
                                            " = 0;");
    replaceCall(Plain.Bind,
                "cudaCreate" + Kind + "Object(&" + Object + ", &" + Resource +
                    (Plain.IsSurface ? ")" : ", &" + Sampler + ", NULL)"));
    if (!IsGlobal)
      return;
    const TokenId Semicolon = semicolonAfter(Code, Plain.Bind);
    Out.Edits.addStatementAfter(First, Semicolon,
                                "cudaMemcpyToSymbol(" + Name + ", &" + Object +
                                    ", sizeof " + Object + ");");
    if (Plain.UsesStreams)
      Out.Edits.addStatementAfter(First, Semicolon,
                                  "cudaStreamSynchronize(0); /* The copy must "
                                  "land before other streams start. */");
  }

  Emitter &Out;
  const Declaration &Declared;
  const BlockBinding &Plain;
  const Lexed &Code;
  const bool IsGlobal;
  const std::string Name, Object, Sampler, Resource, Kind;
};

} // namespace

void emitBinding(Emitter &Out, const Cluster &Of, const PlainForm &Form,
                 const BlockBinding &) {
  BlockRewriter(Out, Of, Form).run();
  if (Form.IsGlobal)
    emitFetchTypes(Out, Form.Threads);
  else
    emitThreading(Out, Of, Form.Threads,
                  [&](const Threading::List &) { return Of.Name; });
}

void emitReleases(
    Emitter &Out,
    ArrayRef<std::pair<const Cluster *, const PlainForm *>> Blocks) {
  // The tokens before which the device is known to be idle.
  std::set<Place> Idle;
  for (const PlainForm *Form : llvm::make_second_range(Blocks)) {
    const auto &Block = std::get<BlockBinding>(Form->Binding.Kept);
    const Lexed &Code = Out.All[Block.File];
    const TokenId End = semicolonAfter(Code, Block.Unbind);
    // With a directive in between, other code may run there.
    if (End && Code.next(End) == End + 1)
      Idle.insert({Block.File, End + 1});
  }
  for (const auto &[Of, Form] : Blocks) {
    const auto &Block = std::get<BlockBinding>(Form->Binding.Kept);
    const TokenId Start =
        Block.Unbind ? Out.All[Block.File].wholeStatementStart(Block.Unbind)
                     : Block.DestroyBefore;
    BlockRewriter(Out, *Of, *Form)
        .rewriteRelease(Idle.insert({Block.File, Start}).second);
  }
}

} // namespace texmigrate
