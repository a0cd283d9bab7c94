// Device functions that only forwarded to an intrinsic, until CUDA 12.

#include "Fixups/DeclaredType.h"
#include "Fixups/Rules.h"
#include "llvm/ADT/StringSwitch.h"

namespace texmigrate {
namespace {
enum class Sign { Signed, Unsigned, Unknown }; ///< The later one wins in a sum.
} // namespace

constexpr llvm::StringLiteral Topic = "removed device function";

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

/// Each operand must be one variable or element, since narrower ones matched no
/// overload and arithmetic may change the sign.
static StringRef mul64hiFor(const Sources &All, FileId File,
                            ArrayRef<TokenRange> Arguments) {
  const Lexed &Code = All[File];
  Sign Result = Arguments.size() == 2 ? Sign::Signed : Sign::Unknown;
  for (const TokenRange Operand : Arguments) {
    const bool IsOneName =
        Operand && lastNameOf(Code, Operand.Last) == Operand.First;
    const TypeWords Type =
        IsOneName ? declaredType(All, {File, Operand.First}) : TypeWords();
    if (llvm::count(Type, "long") != 2 ||
        !llvm::all_of(Type, [](StringRef Word) {
          return isOneOf(Word, {"signed", "unsigned", "long", "int"});
        }))
      return "";
    if (llvm::is_contained(Type, "unsigned"))
      Result = std::max(Result, Sign::Unsigned);
  }
  return Result == Sign::Unknown  ? ""
         : Result == Sign::Signed ? "__mul64hi"
                                  : "__umul64hi";
}

static std::string intrinsicFor(const Sources &All, Place Name,
                                ArrayRef<TokenRange> Arguments) {
  const StringRef Old = All.text(Name);
  if (Old == "mulhi")
    return mulhiFor(All, Name.File, Arguments).str();
  if (Old == "mul64hi")
    return mul64hiFor(All, Name.File, Arguments).str();
  return Old == "saturate" ? "__saturatef" : "__" + Old.str();
}

/// CUDA's took a float. For an integer, another library's is the likelier one.
static bool mayBeOtherSaturate(const SourceSearch &Search, Place Name,
                               ArrayRef<TokenRange> Arguments) {
  const Sources &All = Search.All;
  return All.text(Name) == "saturate" && !Arguments.empty() &&
         (Arguments.size() > 1 ||
          (signOf(All, Name.File, Arguments[0]) != Sign::Unknown &&
           !llvm::all_of(Search.outsideHeaders(All.companions(Name.File)),
                         isSystemHeader)));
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
       {"saturate", "mul24", "umul24", "mulhi", "mul64hi", "float_as_int",
        "int_as_float", "float_as_uint", "uint_as_float", "float2int",
        "float2uint", "int2float", "uint2float"}) {
    for (const Place At : Search.uses(Name)) {
      const Lexed &Code = Search.All[At.File];
      const TokenId Open = Code.next(At.Token);
      // As in `#define IMUL mul24`.
      const bool IsAlias =
          Code.macroAround(At.Token) && !Open && !Code.prev(At.Token);
      if ((!Code.is(Open, "(") && !IsAlias) || !Search.mayBeDeviceCode(At))
        continue;
      const auto Arguments = Code.items(Open, Code.closing(Open));
      if (mayBeOtherSaturate(Search, At, Arguments))
        continue;
      Blocker &Found = Search.report(
          At, Topic,
          "call __u" + Name + " if either operand is unsigned, and else __" +
              Name);
      if (Name.contains("2float") || Name.starts_with("float2")) {
        fixConversion(Code, At.Token, Arguments, Found);
        continue;
      }
      const std::string Intrinsic = intrinsicFor(Search.All, At, Arguments);
      if (Intrinsic.empty())
        continue;
      Found.Advice = "call " + Intrinsic;
      Found.Fix = {replacing(Code, At.Token, Intrinsic)};
    }
  }
}

} // namespace texmigrate
