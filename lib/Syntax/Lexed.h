// A file as raw tokens, in every #if branch and macro body, with as much
// structure as can be had without preprocessing: directives, branches and
// scopes.
//
// Tokens are linked the way a compiler could meet them: next() steps over
// directives, and from the end of a branch to behind its #endif. Token 0 stands
// for "none" and links to itself, so that chains of lookups need no checks.

#ifndef TEXMIGRATE_SYNTAX_LEXED_H
#define TEXMIGRATE_SYNTAX_LEXED_H

#include "Syntax/TokenList.h"
#include <map>

namespace texmigrate {

/// From `First` to `Last`, inclusive.
struct TokenRange {
  TokenId First = 0, Last = 0;

  explicit operator bool() const { return First; }
  bool contains(TokenId Token) const { return First <= Token && Token <= Last; }
};

struct Directive {
  StringRef Keyword;
  TokenRange Tokens; ///< From the `#`.
  TokenId Argument = 0;

  // For #define, where `Argument` is the macro's name.
  bool FunctionLike = false;
  SmallVector<StringRef, 0> Parameters;
  TokenId Body = 0;
};

/// One arm of a conditional. Branch 0 is the whole file.
struct Branch {
  unsigned Parent = 0, EarlierArm = 0, Directive = 0;
  bool IsIncludeGuard = false;
};

/// Braces, or a macro's body. Scope 0 is the file.
struct Scope {
  enum Kind {
    File,
    Macro,
    Namespace,
    Linkage,
    Class,
    Function,
    Lambda,
    Block,
    Initializer
  } Is = File;
  unsigned Parent = 0;
  TokenId Head = 0; ///< The first token of the statement that opens it.
  TokenId Name = 0, Open = 0, Close = 0;

  bool holdsGlobals() const { return Is <= Linkage; }
};

class Lexed {
public:
  /// `Source` must end in a NUL, as a std::string does, and outlive the result.
  explicit Lexed(StringRef Source);

  StringRef Source;
  TokenList Tokens{Source};
  std::vector<Directive> Directives = {{}};
  std::vector<Branch> Branches = {{}};
  std::vector<Scope> Scopes = {{}};
  std::vector<StringRef> Comments;
  bool TooDeep = false; ///< Then there are no tokens.

  Token operator[](TokenId T) const { return Tokens[T]; }
  StringRef text(TokenId T) const {
    const Token Found = Tokens[T];
    return Found.IsSpliced
               ? StringRef(Spliced.at(T))
               : StringRef(Source.data() + Found.Offset, Found.Length);
  }
  StringRef text(TokenRange R) const {
    return Source.slice(Tokens[R.First].Offset, end(R.Last));
  }
  unsigned end(TokenId T) const { return Tokens[T].Offset + Tokens[T].Length; }
  TokenId next(TokenId T) const { return Tokens.next(T); }
  TokenId prev(TokenId T) const { return Tokens.prev(T); }
  bool is(TokenId T, StringRef Text) const { return text(T) == Text; }
  bool isAny(TokenId T, std::initializer_list<StringRef> Texts) const {
    return isOneOf(text(T), Texts);
  }
  bool isName(TokenId T) const { return Tokens[T].Is == Token::Identifier; }
  const Scope &scopeOf(TokenId T) const { return Scopes[Tokens[T].Scope]; }

  /// The first token at or after `Offset`, or 0.
  TokenId tokenAt(unsigned Offset) const;

  /// The tokens on one line, without comments or directives between them.
  std::string spell(TokenRange R) const;

  /// An empty one in plain code.
  const Directive &directiveOf(TokenId T) const {
    return Directives[Tokens[T].Directive];
  }
  /// Whether `T` is the name in a #define.
  bool definesMacro(TokenId T) const {
    return directiveOf(T).Argument == T && directiveOf(T).Keyword == "define";
  }
  /// Whether a compiler can meet `T` as code: in no directive, or in a macro's
  /// body and not as its parameter.
  bool isCode(TokenId T) const {
    return !Tokens[T].Directive || (macroAround(T) && !isMacroParameter(T));
  }
  /// The #define whose body holds `T`, if any.
  const Directive *macroAround(TokenId T) const;
  bool isMacroParameter(TokenId T) const;

  /// Whether `T` begins `<<<`.
  bool opensLaunch(TokenId T) const {
    return is(T, "<<<") || (is(T, "<<") && is(next(T), "<"));
  }

  /// The partner of a `(`, `[` or `{`, or 0.
  TokenId closing(TokenId Open) const;
  /// The partner of a `<` that opens template arguments, or 0.
  TokenId closingAngle(TokenId Open) const;
  TokenId openingAngle(TokenId Close) const;

  /// The comma-separated items between two tokens. `Angles` lets `<>` nest too.
  SmallVector<TokenRange, 4> items(TokenId Open, TokenId Close,
                                   bool Angles = false) const;

  /// The first token of `a::b<c>::Name`.
  TokenId qualifiedStart(TokenId Name) const;
  /// True after `.`, `->` or `name::`.
  bool isMemberOrQualified(TokenId Name) const;
  /// The name before a `(`, behind any template arguments; 0 if there is none.
  TokenId calleeOf(TokenId Open) const;
  /// Whether what precedes `Name` is a type, so that `Name` is being declared.
  bool followsType(TokenId Name) const;

  /// As in `using space::Name;`.
  bool isInUsingDeclaration(TokenId Name) const {
    return is(prev(qualifiedStart(Name)), "using") && is(next(Name), ";");
  }
  /// Whether the tokens are the target of an assignment, `++` or `--`.
  bool isAssigned(TokenRange R) const;
  /// Whether the tokens are all of one argument of a call.
  bool isWholeArgument(TokenRange R) const;

  /// Inside brackets, that of the innermost.
  TokenId statementStart(TokenId T) const;
  TokenId wholeStatementStart(TokenId T) const;
  bool isLoop(const Scope &S) const;
  bool isWithinBranch(unsigned Inner, unsigned Outer) const;
  /// The name before `::Name`, behind any template arguments; 0 if there is
  /// none.
  TokenId qualifierOf(TokenId Name) const;
  /// The nearest scope of this kind around `T`.
  const Scope *enclosing(TokenId T, Scope::Kind Kind) const;
  /// Whether one of `Words` stands between the start of a scope's statement and
  /// its brace.
  bool headHas(const Scope &S, std::initializer_list<StringRef> Words) const;
  /// Such as "a::b::". Unnamed namespaces add nothing.
  std::string namespaceOf(TokenId T) const;
  bool inUnnamedNamespace(TokenId T) const;

private:
  friend class StructureBuilder;
  void tokenize();
  void buildStructure();

  std::map<TokenId, std::string> Spliced;
};

/// `Text` without its line continuations, if one of them splits a word.
std::optional<std::string> joinSplitWords(StringRef Text);

/// What follows a function's name where it is declared, called or launched.
struct CallSyntax {
  TokenId ConfigOpen = 0,
          ConfigClose = 0; ///< The inner ends of `<<<` and `>>>`.
  TokenId Open = 0, Close = 0;
};

std::optional<CallSyntax> callAfter(const Lexed &Code, TokenId Name);

/// The name before a token, behind any template arguments; 0 if there is none.
TokenId nameBefore(const Lexed &Code, TokenId T);

/// The name of the function or kernel whose arguments a `(` opens, or 0.
TokenId functionCalledAt(const Lexed &Code, TokenId Open);

/// The function whose definition has its name at `Name`, if there is one.
const Scope *definitionAt(const Lexed &Code, TokenId Name);

/// An include's file name, as part of the source; empty if a macro gives it.
StringRef includedName(const Lexed &Code, const Directive &Include);

} // namespace texmigrate

#endif
