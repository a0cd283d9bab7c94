// Writes a binding out as plain CUDA: descriptors, an object, and its
// destruction.

#include "Rewrite/Emitter.h"

namespace texmigrate {
namespace {

class PlainRewriter {
public:
  PlainRewriter(Emitter &Out, const Cluster &Of, const PlainForm &Form)
      : Out(Out), Declared(Of.first()), Plain(Form.Binding),
        Code(Out.All[Plain.File]), IsGlobal(Form.IsGlobal), Name(Of.Name),
        Object(IsGlobal ? Name + "Object" : Name), Sampler(Name + "Sampler"),
        Resource(Name + "Resource"),
        Kind(Plain.IsSurface ? "Surface" : "Texture") {}

  void run() {
    rewriteDeclaration();
    if (!Plain.IsSurface)
      rewriteSampler();
    rewriteBind();
    rewriteRelease();
  }

private:
  Place statementOf(TokenId T) const {
    return {Plain.File, Code.wholeStatementStart(T)};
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

  /// A zeroed cudaTextureDesc wraps, where a reference clamped on every axis.
  void rewriteSampler() {
    const Lexed &Home = Out.All[Declared.File];
    std::vector<std::string> Given;
    if (Declared.Arguments)
      for (const TokenRange Argument :
           Home.items(Home.prev(Declared.Arguments.First),
                      Home.next(Declared.Arguments.Last)))
        Given.push_back(Home.spell(Argument));
    std::vector<std::pair<std::string, std::string>> Defaults;
    for (const int Axis : {0, 1, 2})
      Defaults.emplace_back("addressMode[" + std::to_string(Axis) + "]",
                            Given.size() > 2 && (!Axis || !Plain.Is1D)
                                ? Given[2]
                                : "cudaAddressModeClamp");
    if (Given.size() > 1)
      Defaults.emplace_back("filterMode", Given[1]);
    if (!Given.empty())
      Defaults.emplace_back("normalizedCoords", Given[0]);
    Defaults.emplace_back("readMode", Plain.IsNormalized
                                          ? "cudaReadModeNormalizedFloat"
                                          : "cudaReadModeElementType");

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
    for (const auto &[Field, Value] : Defaults)
      Out.Edits.addStatementBefore(First,
                                   Sampler + "." + Field + " = " + Value + ";");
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
    TokenId Semicolon = Plain.Bind;
    while (Semicolon && !Code.is(Semicolon, ";"))
      Semicolon = Code.next(Semicolon);
    Out.Edits.addStatementAfter(First, Semicolon,
                                "cudaMemcpyToSymbol(" + Name + ", &" + Object +
                                    ", sizeof " + Object + ");");
    if (Plain.UsesStreams)
      Out.Edits.addStatementAfter(First, Semicolon,
                                  "cudaStreamSynchronize(0); /* The copy must "
                                  "land before other streams start. */");
  }

  void rewriteRelease() {
    const std::string Wait = "cudaDeviceSynchronize();",
                      Destroy = "cudaDestroy" + Kind + "Object(" + Object + ")";
    if (Plain.Unbind) {
      Out.Edits.addStatementBefore(statementOf(Plain.Unbind), Wait);
      return replaceCall(Plain.Unbind, Destroy);
    }
    for (const std::string &Statement : {Wait, Destroy + ";"}) {
      if (Code.is(Plain.DestroyBefore, "}"))
        Out.Edits.addStatementAfter(statementOf(Plain.Bind),
                                    Code.prev(Plain.DestroyBefore), Statement);
      else
        Out.Edits.addStatementBefore({Plain.File, Plain.DestroyBefore},
                                     Statement);
    }
  }

  Emitter &Out;
  const Declaration &Declared;
  const PlainBinding &Plain;
  const Lexed &Code;
  const bool IsGlobal;
  const std::string Name, Object, Sampler, Resource, Kind;
};

} // namespace

void emit(Emitter &Out, const Cluster &Of, const PlainForm &Form) {
  PlainRewriter(Out, Of, Form).run();
  if (Form.IsGlobal)
    emitFetchTypes(Out, Form.Threads);
  else
    emitThreading(Out, Of, Form.Threads,
                  [&](const Threading::List &) { return Of.Name; });
}

} // namespace texmigrate
