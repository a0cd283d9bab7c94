// Device functions that only forwarded to an intrinsic, until CUDA 12.

#include "Fixups/DeclaredType.h"
#include "Fixups/Rules.h"
#include "llvm/ADT/StringSwitch.h"

namespace texmigrate {
namespace {
enum class Sign { Signed, Unsigned, Unknown }; ///< The later one wins in a sum.
} // namespace

constexpr llvm::StringLiteral Topic = "removed device function";

/// In host code the name must be another library's.
static bool mayBeDeviceCode(SourceSearch &Search, Place At) {
  const Lexed &Code = Search.All[At.File];
  const Scope *Function = Code.enclosing(At.Token, Scope::Function);
  if (!Search.isInCudaUnit(At.File))
    return false;
  if (!Function || Code.macroAround(At.Token))
    return true;
  if (const Scope *Lambda = Code.enclosing(At.Token, Scope::Lambda);
      Lambda && Code.headHas(*Lambda, {"__device__"}))
    return true;
  for (TokenId T = Function->Head; T && T <= Function->Name; T = Code.next(T))
    if (Code.isAny(T, {"__device__", "__global__"}) ||
        (Code.isName(T) && Search.isMacro(At.File, Code.text(T))))
      return true;
  return false;
}

static Sign signOf(const TypeWords &Type) {
  Sign Result = Type.empty() ? Sign::Unknown : Sign::Signed;
  for (const StringRef Word : Type)
    Result = std::max(
        Result,
        llvm::StringSwitch<Sign>(Word)
            .Cases({"int", "signed", "int32_t", "short", "char"}, Sign::Signed)
            .Cases({"unsigned", "uint", "uint32_t"}, Sign::Unsigned)
            .Default(Sign::Unknown));
  // Narrower types are promoted to int.
  const bool IsNarrow =
      llvm::is_contained(Type, "short") || llvm::is_contained(Type, "char");
  return IsNarrow && Result == Sign::Unsigned ? Sign::Signed : Result;
}

static Sign signOfLiteral(StringRef Text) {
  uint32_t Value = 0;
  if (Text.rtrim("uU").getAsInteger(0, Value))
    return Sign::Unknown;
  return Text.ends_with_insensitive("u") || Value > INT32_MAX ? Sign::Unsigned
                                                              : Sign::Signed;
}

/// Of 32-bit arithmetic on variables, elements and literals.
static Sign signOf(const Sources &All, FileId File, TokenRange Expression) {
  const Lexed &Code = All[File];
  Sign Result = Expression ? Sign::Signed : Sign::Unknown;
  for (TokenId T = Expression.First; T && T <= Expression.Last;
       T = Code.next(T)) {
    if (Code.is(T, "[")) {
      T = Code.closing(T);
    } else if (Code[T].Is == Token::Number) {
      Result = std::max(Result, signOfLiteral(Code.text(T)));
    } else if (Code.isAny(T,
                          {"threadIdx", "blockIdx", "blockDim", "gridDim"})) {
      Result = std::max(Result, Sign::Unsigned);
      T = Code.next(Code.next(T));
    } else if (Code.isAny(T, {"unsigned", "uint", "uint32_t"})) {
      // A cast, which may go on to name a narrower or wider type.
      T = Code.is(Code.next(T), "int") ? Code.next(T) : T;
      Result = std::max(Result, Code.isAny(Code.next(T), {")", "("})
                                    ? Sign::Unsigned
                                    : Sign::Unknown);
    } else if (Code.isName(T) && !Code.is(Code.next(T), "(")) {
      Result = std::max(Result, signOf(declaredType(All, {File, T})));
    } else if (!Code.isAny(T, {"(", ")", "+", "-", "*", "/", "%", "&", "|", "^",
                               "~"})) {
      return Sign::Unknown;
    }
  }
  return Result;
}

/// It was signed only if both operands were.
static StringRef mulhiFor(const Sources &All, FileId File,
                          ArrayRef<TokenRange> Arguments) {
  if (Arguments.size() != 2)
    return "";
  const Sign Left = signOf(All, File, Arguments[0]),
             Right = signOf(All, File, Arguments[1]);
  if (Left == Sign::Unsigned || Right == Sign::Unsigned)
    return "__umulhi";
  return Left == Sign::Signed && Right == Sign::Signed ? "__mulhi" : "";
}

static void fixConversion(const Lexed &Code, TokenId Name,
                          ArrayRef<TokenRange> Arguments, Blocker &Found) {
  const StringRef Default =
                      Code.text(Name).starts_with("float") ? "_rz" : "_rn",
                  Suffix = Arguments.size() == 1 ? Default
                           : Arguments.size() == 2
                               ? llvm::StringSwitch<StringRef>(
                                     Code.text(Arguments[1]))
                                     .Case("cudaRoundNearest", "_rn")
                                     .Case("cudaRoundZero", "_rz")
                                     .Case("cudaRoundPosInf", "_ru")
                                     .Case("cudaRoundMinInf", "_rd")
                                     .Default("")
                               : "";
  const std::string Intrinsic = "__" + Code.text(Name).str();
  if (Suffix.empty()) {
    Found.Advice =
        "call " + Intrinsic + "_rn, _rz, _ru or _rd, by the rounding mode";
    return;
  }
  Found.Advice = "call " + Intrinsic + Suffix.str();
  Found.Fix = {replacing(Code, Name, Intrinsic + Suffix)};
  if (Arguments.size() == 2)
    Found.Fix.push_back(replacing(
        Code, {Code.prev(Arguments[1].First), Arguments[1].Last}, ""));
}

void findDeviceFunctions(SourceSearch &Search) {
  for (const StringRef Name :
       {"saturate", "mul24", "umul24", "mulhi", "float_as_int", "int_as_float",
        "float_as_uint", "uint_as_float", "float2int", "float2uint",
        "int2float", "uint2float"}) {
    for (const Place At : Search.uses(Name)) {
      const Lexed &Code = Search.All[At.File];
      const TokenId Open = Code.next(At.Token);
      // As in `#define IMUL mul24`.
      const bool IsAlias =
          Code.macroAround(At.Token) && !Open && !Code.prev(At.Token);
      if ((!Code.is(Open, "(") && !IsAlias) || !mayBeDeviceCode(Search, At))
        continue;
      const auto Arguments = Code.items(Open, Code.closing(Open));
      Blocker &Found = Search.report(
          At, Topic,
          "call __umulhi if either operand is unsigned, and else __mulhi");
      if (Name.contains("2float") || Name.starts_with("float2")) {
        fixConversion(Code, At.Token, Arguments, Found);
        continue;
      }
      const std::string Intrinsic =
          Name == "mulhi"      ? mulhiFor(Search.All, At.File, Arguments).str()
          : Name == "saturate" ? "__saturatef"
                               : "__" + Name.str();
      if (Intrinsic.empty())
        continue;
      Found.Advice = "call " + Intrinsic;
      Found.Fix = {replacing(Code, At.Token, Intrinsic)};
    }
  }
}

} // namespace texmigrate
