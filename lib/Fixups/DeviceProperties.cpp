// Fields that CUDA 13 took out of cudaDeviceProp.
//
// The fix asks the struct which device it describes, by its PCI address, at the
// place where the field was read. So it does not matter who filled the struct,
// or when.

#include "Fixups/DeclaredType.h"
#include "Fixups/Helpers.h"
#include "Fixups/MacroArguments.h"
#include "Fixups/Rules.h"

namespace texmigrate {
namespace {
enum class IsProperties { No, Perhaps, Yes };
} // namespace

static Helper attributeHelper() {
  return {
      "cudaDevicePropAttribute", "cuda_runtime_api.h",
      "an attribute of the device that `prop` describes.",
      R"(static inline int cudaDevicePropAttribute(struct cudaDeviceProp prop, enum cudaDeviceAttr attribute) {
  int count = 0, device, domain = -1, bus = -1, slot = -1, value = 0;
  cudaGetDeviceCount(&count);
  for (device = 0; device < count; ++device) {
    cudaDeviceGetAttribute(&domain, cudaDevAttrPciDomainId, device);
    cudaDeviceGetAttribute(&bus, cudaDevAttrPciBusId, device);
    cudaDeviceGetAttribute(&slot, cudaDevAttrPciDeviceId, device);
    if (domain == prop.pciDomainID && bus == prop.pciBusID && slot == prop.pciDeviceID) {
      cudaDeviceGetAttribute(&value, attribute, device);
      break;
    }
  }
  return value;
}
)"};
}

static Helper multiDeviceHelper() {
  return {
      "cudaDevicePropMultiDeviceLaunch", "cuda_runtime_api.h",
      "version 13 cannot launch on several devices at once.",
      "static inline int cudaDevicePropMultiDeviceLaunch(struct cudaDeviceProp "
      "prop) {\n" +
          byVersion("CUDART_VERSION >= 13000", "  return (void)prop, 0;",
                    "  return prop.cooperativeMultiDeviceLaunch;") +
          "}\n"};
}

/// The first token of an expression such as `a->b[i]`; 0 for other shapes.
static TokenId postfixStart(const Lexed &Code, TokenId Last) {
  for (TokenId T = Last; T;) {
    if (Code.isName(T)) {
      T = Code.qualifiedStart(T);
      if (!Code.isAny(Code.prev(T), {".", "->"}))
        return T;
      T = Code.prev(Code.prev(T));
    } else if (Code.is(T, "]")) {
      T = Code.prev(Code[T].Bracket);
    } else if (Code.is(T, ")")) {
      const TokenId Open = Code[T].Bracket;
      T = Code.calleeOf(Open);
      if (!T || Code.isAny(T, {"return", "else", "do", "case", "throw"}))
        return Open;
    } else {
      break;
    }
  }
  return 0;
}

/// `Field` is the field `Name`, or a macro's parameter that stands for it.
static IsProperties classify(SourceSearch &Search, Place Field,
                             StringRef Name) {
  const Sources &All = Search.All;
  const Lexed &Code = All[Field.File];
  const ArrayRef<FileId> Seen = All.companions(Field.File);
  const std::vector<Place> TypeNames = All.occurrences(Seen, "cudaDeviceProp");
  if (llvm::any_of(TypeNames, [&](Place At) {
        const Lexed &Other = All[At.File];
        return Other.is(Other.prev(At.Token), "struct") &&
               Other.is(Other.next(At.Token), "{");
      }))
    return IsProperties::No;
  const TypeWords Type = declaredType(
      All, {Field.File, lastNameOf(Code, Code.prev(Code.prev(Field.Token)))});
  if (llvm::is_contained(Type, "cudaDeviceProp"))
    return IsProperties::Yes;

  // Other structs have fields of these names.
  const bool HasRival =
      !All.occurrences(Seen, "CUdevprop").empty() ||
      !All.occurrences(Seen, "hipDeviceProp_t").empty() ||
      llvm::any_of(All.occurrences(Seen, Name), [&](Place At) {
        const Lexed &Other = All[At.File];
        return Other.scopeOf(At.Token).Is == Scope::Class &&
               !Other.isMemberOrQualified(At.Token);
      });
  if (HasRival)
    return Type.empty() && All.mayMention(Field.File, "cudaDeviceProp")
               ? IsProperties::Perhaps
               : IsProperties::No;
  if (TypeNames.empty())
    return Type.empty() && Search.isInCudaUnit(Field.File)
               ? IsProperties::Perhaps
               : IsProperties::No;
  return Type.empty() ? IsProperties::Yes : IsProperties::Perhaps;
}

/// Whether the name is the field's without following `.` or `->` itself.
static bool isNamedIndirectly(SourceSearch &Search, Place At) {
  const Sources &All = Search.All;
  const Lexed &Code = All[At.File];
  const TokenId Before = Code.prev(At.Token),
                Callee = Code.prev(Code[At.Token].Bracket);
  auto MayBeField = [&](Place Member) {
    return classify(Search, Member, All.text(At)) != IsProperties::No;
  };
  if (Code.is(Code.prev(Before), "cudaDeviceProp") &&
      (Code.is(Before, "::") || Code.is(Callee, "offsetof")))
    return MayBeField(At);
  // As in `#define FIELDS(X) X(major) X(clockRate)`.
  if (Code.isWholeArgument({At.Token, At.Token}) &&
      Code.isMacroParameter(Callee))
    return classify(Search, At, All.text(At)) == IsProperties::Yes;
  return llvm::any_of(substitutionsOf(All, At), [&](Place Member) {
    const Lexed &Macro = All[Member.File];
    return Macro.isAny(Macro.prev(Member.Token), {".", "->"}) &&
           MayBeField(Member);
  });
}

/// Whether a call on the host can take the field's place.
static bool isReadOnHost(const Lexed &Code, TokenId Start, TokenId Field) {
  const TokenId Before = Code.prev(Start), Operand = Code.prev(Before);
  // After other parentheses than a call's, it may follow a cast.
  const bool FollowsOperand =
      Code[Operand].Is == Token::Number || Code.is(Operand, "]") ||
      (Code.isName(Operand) && !Code.is(Operand, "return")) ||
      (Code.is(Operand, ")") &&
       postfixStart(Code, Operand) != Code[Operand].Bracket);
  const bool TakesAddress = Code.is(Before, "&") && !FollowsOperand;
  const Scope *Function = Code.enclosing(Field, Scope::Function);
  return !TakesAddress && !Code.isAssigned({Start, Field}) &&
         !(Function && Code.headHas(*Function, {"__device__", "__global__"}));
}

void findDeviceProperties(SourceSearch &Search) {
  static const llvm::SmallDenseMap<StringRef, StringRef> Attributes = {
      {"clockRate", "cudaDevAttrClockRate"},
      {"memoryClockRate", "cudaDevAttrMemoryClockRate"},
      {"computeMode", "cudaDevAttrComputeMode"},
      {"deviceOverlap", "cudaDevAttrGpuOverlap"},
      {"kernelExecTimeoutEnabled", "cudaDevAttrKernelExecTimeout"},
      {"maxTexture1DLinear", "cudaDevAttrMaxTexture1DLinearWidth"},
      {"singleToDoublePrecisionPerfRatio",
       "cudaDevAttrSingleToDoublePrecisionPerfRatio"},
      {"cooperativeMultiDeviceLaunch", ""},
  };
  std::vector<Place> Fields;
  for (const StringRef Name : Attributes.keys())
    llvm::append_range(Fields, Search.mentions(Name));
  llvm::sort(Fields);

  // What the program stores in a field, a later read must give back.
  auto IsWritten = [&](Place Read) {
    return llvm::any_of(Fields, [&](Place At) {
      const Lexed &Code = Search.All[At.File];
      const TokenId Start = postfixStart(Code, Code.prev(Code.prev(At.Token)));
      return Search.All.text(At) == Search.All.text(Read) &&
             Code.isAny(Code.prev(At.Token), {".", "->"}) && Start &&
             Code.isAssigned({Start, At.Token}) &&
             llvm::is_contained(Search.All.companions(Read.File), At.File) &&
             classify(Search, At, Search.All.text(At)) == IsProperties::Yes;
    });
  };
  HelperPlacer Reader(Search, attributeHelper()),
      MultiDevice(Search, multiDeviceHelper());
  for (const Place At : Fields) {
    const Lexed &Code = Search.All[At.File];
    const TokenId Access = Code.prev(At.Token);
    IsProperties Verdict = IsProperties::No;
    if (Code.isAny(Access, {".", "->"}))
      Verdict = classify(Search, At, Code.text(At.Token));
    else if (isNamedIndirectly(Search, At))
      Verdict = IsProperties::Perhaps;
    if (Verdict == IsProperties::No || Code.is(Code.next(At.Token), "("))
      continue;
    const StringRef Attribute = Attributes.lookup(Code.text(At.Token));
    Blocker &Found = Search.report(
        At, "removed cudaDeviceProp field",
        Attribute.empty()
            ? "take it as 0 where CUDART_VERSION >= 13000"
            : "read " + Attribute.str() + " with cudaDeviceGetAttribute");
    const TokenId Start = postfixStart(Code, Code.prev(Access));
    if (Verdict != IsProperties::Yes || !Start ||
        !isReadOnHost(Code, Start, At.Token) ||
        Search.isMacro(At.File, "cudaDeviceProp") || IsWritten(At))
      continue;
    if (becomesLabel(Search.All, At)) {
      Found.Advice +=
          ", and keep the text that the macro makes of its argument";
      continue;
    }
    const std::string Call = Attribute.empty()
                                 ? "cudaDevicePropMultiDeviceLaunch("
                                 : "cudaDevicePropAttribute(";
    Found.Fix = (Attribute.empty() ? MultiDevice : Reader)
                    .complete(At, {{Code[Start].Offset, 0,
                                    Call + (Code.is(Access, "->") ? "*" : "")},
                                   replacing(Code, {Access, At.Token},
                                             (Attribute.empty() ? "" : ", ") +
                                                 Attribute + ")")});
  }
}

} // namespace texmigrate
