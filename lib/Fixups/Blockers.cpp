#include "Fixups/Blockers.h"
#include "Scan/VersionGuards.h"
#include "llvm/ADT/StringExtras.h"

namespace texmigrate {

ArrayRef<Blocker> otherBlockers() {
  using llvm::StringLiteral;
  constexpr StringLiteral Thread = "cudaThread* call",
                          Property = "removed cudaDeviceProp field",
                          Warp = "shuffle or vote without _sync",
                          Thrust = "removed Thrust name",
                          Fft = "removed cuFFT name",
                          Math = "removed device function";
  constexpr StringLiteral
      Rename = "call the cudaDevice* function of the same name",
      Attribute = "read it with cudaDeviceGetAttribute",
      Mask =
          "call the _sync variant, with the mask of the threads that take part",
      Typedefs =
          "drop the base class, and keep any of its typedefs that are used",
      Drop = "remove this use; cuFFT no longer has it",
      Intrinsic = "call the intrinsic, whose name starts with __";
  static constexpr Blocker Table[] = {
      {Blocker::Function, "cudaThreadSynchronize", Thread, Rename,
       "cudaDeviceSynchronize"},
      {Blocker::Function, "cudaThreadExit", Thread, "call cudaDeviceReset",
       "cudaDeviceReset"},
      {Blocker::Function, "cudaThreadSetLimit", Thread, Rename,
       "cudaDeviceSetLimit"},
      {Blocker::Function, "cudaThreadGetLimit", Thread, Rename,
       "cudaDeviceGetLimit"},
      {Blocker::Function, "cudaThreadSetCacheConfig", Thread, Rename,
       "cudaDeviceSetCacheConfig"},
      {Blocker::Function, "cudaThreadGetCacheConfig", Thread, Rename,
       "cudaDeviceGetCacheConfig"},
      {Blocker::DeviceProperty, "clockRate", Property, Attribute,
       "cudaDevAttrClockRate"},
      {Blocker::DeviceProperty, "memoryClockRate", Property, Attribute,
       "cudaDevAttrMemoryClockRate"},
      {Blocker::DeviceProperty, "computeMode", Property, Attribute,
       "cudaDevAttrComputeMode"},
      {Blocker::DeviceProperty, "deviceOverlap", Property, Attribute,
       "cudaDevAttrGpuOverlap"},
      {Blocker::DeviceProperty, "kernelExecTimeoutEnabled", Property, Attribute,
       "cudaDevAttrKernelExecTimeout"},
      {Blocker::DeviceProperty, "maxTexture1DLinear", Property, Attribute,
       "cudaDevAttrMaxTexture1DLinearWidth"},
      {Blocker::DeviceProperty, "singleToDoublePrecisionPerfRatio", Property,
       Attribute, "cudaDevAttrSingleToDoublePrecisionPerfRatio"},
      {Blocker::DeviceProperty, "cooperativeMultiDeviceLaunch", Property,
       "CUDA 13 has no multi-device launch"},
      {Blocker::Keyword, "register", "'register'",
       "remove it; C++17 has no such storage class"},
      {Blocker::Call, "__shfl", Warp, Mask},
      {Blocker::Call, "__shfl_up", Warp, Mask},
      {Blocker::Call, "__shfl_down", Warp, Mask},
      {Blocker::Call, "__shfl_xor", Warp, Mask},
      {Blocker::Call, "__any", Warp, Mask},
      {Blocker::Call, "__all", Warp, Mask},
      {Blocker::Call, "__ballot", Warp, Mask},
      {Blocker::Call, "saturate", Math, "call __saturatef"},
      {Blocker::Call, "mulhi", Math, Intrinsic},
      {Blocker::Call, "mul24", Math, Intrinsic},
      {Blocker::Call, "float_as_int", Math, Intrinsic},
      {Blocker::Call, "int_as_float", Math, Intrinsic},
      {Blocker::Word, "thrust::unary_function", Thrust, Typedefs},
      {Blocker::Word, "thrust::binary_function", Thrust, Typedefs},
      {Blocker::Word, "thrust::identity", Thrust, "use cuda::std::identity"},
      {Blocker::Word, "CUFFT_INCOMPLETE_PARAMETER_LIST", Fft, Drop},
      {Blocker::Word, "CUFFT_PARSE_ERROR", Fft, Drop},
      {Blocker::Word, "CUFFT_LICENSE_ERROR", Fft, Drop},
      {Blocker::Call, "cuCtxCreate", "cuCtxCreate with three arguments",
       "pass NULL as a new second argument"},
      {Blocker::Header, "nvToolsExt.h", "removed header",
       "include <nvtx3/nvToolsExt.h>"},
      {Blocker::Architecture, "sm_", "GPU architecture below 7.5",
       "build for sm_75 or later"},
      {Blocker::Architecture, "compute_", "GPU architecture below 7.5",
       "build for compute_75 or later"},
  };
  return Table;
}

/// The device is known if the variable was last set by a
/// cudaGetDeviceProperties that always runs before the use.
static void findDevice(Sources &All, BlockerUse &Use) {
  const Lexed &Code = All[Use.File];
  const Scope *Function = Code.enclosing(Use.Token, Scope::Function);
  const TokenId Variable = Code.prev(Code.prev(Use.Token));
  if (!Function || Use.What->Replacement.empty() ||
      !Code.is(Code.prev(Use.Token), ".") ||
      Code.isMemberOrQualified(Variable) || Code.isModified(Use.Token) ||
      Code.enclosing(Use.Token, Scope::Lambda) || Code.macroAround(Use.Token))
    return;
  const ArrayRef<TokenId> Mentions =
      All.occurrences(Use.File, Code.text(Variable));
  auto Sets = [&](TokenId T) {
    return !Code.is(Code.next(T), ".") &&
           (Code.isModified(T) || Code.followsType(T));
  };
  TokenId Filled = 0;
  for (const TokenId T : Mentions)
    if (T > Function->Open && T < Variable && Sets(T))
      Filled = T;
  const TokenId Open = Code[Filled].Bracket, Close = Code.closing(Open),
                Statement = Code.wholeStatementStart(Filled);
  if (!Code.is(Code.calleeOf(Open), "cudaGetDeviceProperties") ||
      Code.scopeOf(Filled).Close < Variable ||
      !Code.isWithinBranch(Code[Variable].Branch, Code[Filled].Branch) ||
      Code.isAny(Statement,
                 {"else", "for", "while", "do", "case", "default"}) ||
      (Code.is(Statement, "if") && Code.closing(Code.next(Statement)) < Filled))
    return;
  const TokenRange Device{Code.next(Code.next(Filled)), Code.prev(Close)};
  for (TokenId T = Device.First; T <= Device.Last; ++T)
    if (Code.calleeOf(T) || Code.isModified(T))
      return;
  // A loop can carry a later change back to the use.
  for (const Scope *S = &Code.scopeOf(Variable); S->Open > Filled;
       S = &Code.Scopes[S->Parent])
    if (Code.isLoop(*S) && llvm::any_of(Mentions, [&](TokenId T) {
          return T > Variable && T < S->Close && Sets(T);
        }))
      return;
  Use.IsFixable = true;
  Use.Device = Code.spell(Device);
  Use.Statement = Statement;
}

static bool matches(Sources &All, BlockerUse &Use) {
  const Lexed &Code = All[Use.File];
  const TokenId T = Use.Token;
  if (All.isDead({Use.File, T}) || isOnlyForOldCuda(Code, Code[T].Branch) ||
      (Code[T].Directive && !Code.macroAround(T)))
    return false;
  switch (Use.What->Is) {
  case Blocker::Function:
    return Use.IsFixable = !Code.isMemberOrQualified(T) && !Code.followsType(T);
  case Blocker::Keyword:
    // `register int x asm("r0")` needs the word, and so does `register x`,
    // which means int.
    for (TokenId Next = T; Next && !Code.isAny(Next, {";", ")", "="});
         Next = Code.next(Next))
      if (Code.isAny(Next, {"asm", "__asm__"}))
        return false;
    Use.IsFixable = Code.isName(Code.next(T)) &&
                    !Code.isAny(Code.next(Code.next(T)), {"=", ";", ","});
    Use.IsFixable |= Code.isName(Code.prev(T)) && Code.followsType(T);
    return true;
  case Blocker::Call:
    // With four arguments, cuCtxCreate is the new one. A project may have its
    // own function of the name.
    return Code.is(Code.next(T), "(") && !Code.isMemberOrQualified(T) &&
           llvm::none_of(
               All.occurrences(All.companions(Use.File), Use.What->Name),
               [&](Place At) { return All[At.File].followsType(At.Token); }) &&
           Code.items(Code.next(T), Code.closing(Code.next(T))).size() < 4;
  case Blocker::Word:
    return Code.spell({Code.qualifiedStart(T), T}) == Use.What->Name;
  case Blocker::DeviceProperty:
    if (!Code.isAny(Code.prev(T), {".", "->"}) ||
        !(All.mayMention(Use.File, "cudaDeviceProp") ||
          Code.text(Code.prev(Code.prev(T))).contains_insensitive("prop")))
      return false;
    findDevice(All, Use);
    return true;
  case Blocker::Header:
  case Blocker::Architecture:
    break;
  }
  return false;
}

static void findArchitectures(Sources &All, FileId File, const Blocker &What,
                              std::vector<BlockerUse> &Result) {
  const StringRef Text = All.Files.text(File);
  forEachWord(Text, [&](StringRef Word) {
    const unsigned Offset = Word.begin() - Text.begin();
    if (unsigned Number;
        Word.starts_with(What.Name) &&
        !Word.substr(What.Name.size()).getAsInteger(10, Number) &&
        Number >= 10 && Number < 75 &&
        !Text.slice(lineStart(Text, Offset), Offset).contains('#'))
      Result.push_back({&What, File, Offset, unsigned(Word.size())});
  });
}

std::vector<BlockerUse> findBlockers(Sources &All) {
  std::vector<BlockerUse> Result;
  for (const Blocker &What : otherBlockers()) {
    if (What.Is == Blocker::Architecture) {
      for (const FileId File : llvm::seq(All.Files.size()))
        if (All.Files[File].Editable && All.Files[File].Kind == FileKind::Build)
          findArchitectures(All, File, What, Result);
      continue;
    }
    const StringRef Word = What.Name.contains("::")
                               ? What.Name.split("::").second
                               : StringRef(What.Name);
    for (const FileId File : All.filesMentioning(What.Name)) {
      const SourceFile &Source = All.Files[File];
      if (!Source.Editable || !isCFamily(Source.Kind))
        continue;
      if (What.Is == Blocker::Header) {
        for (const Include &Next : All.Files.includes(File))
          if (Next.Name == What.Name)
            Result.push_back({&What, File, Next.Offset, 0});
        continue;
      }
      if (What.Is == Blocker::Keyword &&
          llvm::none_of(All.Files.unitsOf(File), [&](FileId Main) {
            return All.Files[Main].Kind <= FileKind::CudaHeader;
          }))
        continue;
      for (const TokenId T : All.occurrences(File, Word))
        if (BlockerUse Use{&What, File, All.offset({File, T}),
                           unsigned(Word.size()), T};
            matches(All, Use))
          Result.push_back(std::move(Use));
    }
  }
  return Result;
}

/// Reads the attribute into a variable beside the call that used to fill the
/// field.
static void fixProperty(
    Editor &Edits, const BlockerUse &Use,
    std::set<std::tuple<FileId, unsigned, unsigned, std::string>> &Declared) {
  const Lexed &Code = Edits.All[Use.File];
  const TokenId Variable = Code.prev(Code.prev(Use.Token));
  const StringRef Field = Use.What->Name;
  std::string Name = Code.text(Variable).str() + llvm::toUpper(Field.front()) +
                     Field.drop_front().str();
  while (!Edits.All.occurrences(Use.File, Name).empty())
    Name += '_';
  const Place Statement{Use.File, Use.Statement};
  if (Declared
          .emplace(Use.File, Code[Use.Statement].Scope,
                   Code[Use.Statement].Branch, Name)
          .second)
    Edits.addStatementBefore(Statement, "int " + Name + " = 0;");
  Edits.addStatementBefore(Statement, "cudaDeviceGetAttribute(&" + Name + ", " +
                                          Use.What->Replacement + ", " +
                                          Use.Device + ");");
  Edits.replace(Use.File, {Variable, Use.Token}, Name);
}

void fixBlockers(Editor &Edits, ArrayRef<BlockerUse> Uses) {
  std::set<std::tuple<FileId, unsigned, unsigned, std::string>> Declared;
  for (const BlockerUse &Use : Uses) {
    const Place At{Use.File, Use.Token};
    if (!Use.IsFixable || Edits.isGone(At))
      continue;
    if (Use.What->Is == Blocker::Keyword)
      Edits.removeWord(At);
    else if (Use.What->Is == Blocker::Function)
      Edits.replace(At, Use.What->Replacement);
    else
      fixProperty(Edits, Use, Declared);
  }
}

} // namespace texmigrate
