// The tokens of one file. They are most of a run's memory, so each is packed
// into 16 bytes, and all can be freed and lexed again.

#ifndef TEXMIGRATE_SYNTAX_TOKENLIST_H
#define TEXMIGRATE_SYNTAX_TOKENLIST_H

#include "Support/LLVM.h"
#include "llvm/ADT/DenseMap.h"

namespace texmigrate {

using TokenId = unsigned;

struct Token {
  enum Kind : uint8_t {
    None,
    Identifier,
    Number,
    String,
    Punctuation
  } Is = None;
  bool IsSpliced = false; ///< A name with a continued line inside it.
  unsigned Offset = 0, Length = 0;
  TokenId Bracket = 0; ///< The `(` or `[` around it in its scope; for `)` or
                       ///< `]`, its partner.
  unsigned Scope = 0, Branch = 0;
  unsigned Directive = 0; ///< 0 in plain code.
};

class TokenList {
public:
  explicit TokenList(StringRef Source) : Source(Source) {}

  TokenId size() const { return Count; }

  Token operator[](TokenId T) const {
    const Packed &Stored = packed(T);
    const Region &Around = Regions[Stored.Region];
    return {Stored.Is,      Stored.IsSpliced, Stored.Offset, Stored.Length,
            Stored.Bracket, Around.Scope,     Around.Branch, Around.Directive};
  }
  TokenId next(TokenId T) const {
    return packed(T).NextAdjoins ? T + 1 : follow(FarNext, T);
  }
  TokenId prev(TokenId T) const {
    return packed(T).PrevAdjoins ? T - 1 : follow(FarPrev, T);
  }

  /// About what release() frees.
  size_t bytes() const { return Count * sizeof(Packed); }
  /// Changes no answer: the next question lexes the source again.
  void release();

  // For building the list.
  void reserve(size_t Tokens) { All.reserve(Tokens); }
  void add(Token::Kind Is, unsigned Offset, unsigned Length) {
    All.push_back({.Offset = Offset, .Length = Length, .Is = Is});
    ++Count;
  }
  void markSpliced(TokenId T) { All[T].IsSpliced = true; }
  /// Tokens are placed in order.
  void place(TokenId T, TokenId Bracket, unsigned Scope, unsigned Branch,
             unsigned Directive) {
    if (const Region Around{Scope, Branch, Directive}; Around != Regions.back())
      Regions.push_back(Around);
    All[T].Bracket = Bracket;
    All[T].Region = Regions.size() - 1;
  }
  void setNext(TokenId T, TokenId Next) {
    All[T].NextAdjoins = Next == T + 1;
    if (Next != T + 1)
      link(FarNext, T, Next);
  }
  void setPrev(TokenId T, TokenId Prev) {
    All[T].PrevAdjoins = Prev && Prev + 1 == T;
    if (Prev + 1 != T)
      link(FarPrev, T, Prev);
  }

private:
  struct Packed {
    unsigned Offset = 0;
    unsigned Length : 27 = 0; ///< Enough for limits::SourceBytes.
    Token::Kind Is : 3 = Token::None;
    bool NextAdjoins : 1 = false, PrevAdjoins : 1 = false;
    TokenId Bracket = 0;
    unsigned Region : 31 = 0;
    bool IsSpliced : 1 = false;
  };
  /// What a run of tokens has in common.
  struct Region {
    unsigned Scope = 0, Branch = 0, Directive = 0;

    bool operator==(const Region &) const = default;
  };
  using Links = llvm::DenseMap<TokenId, TokenId>;

  /// Past the end there is none, so that a look ahead needs no check.
  const Packed &packed(TokenId T) const {
    if (T < All.size()) [[likely]]
      return All[T];
    if (All.empty())
      restore();
    return All[T < Count ? T : 0];
  }
  void restore() const;
  static TokenId follow(const Links &Far, TokenId From);
  static void link(Links &Far, TokenId From, TokenId To);

  StringRef Source;
  TokenId Count = 1;
  mutable std::vector<Packed> All = std::vector<Packed>(1);
  mutable std::vector<Region> Regions = std::vector<Region>(1);
  mutable Links FarNext, FarPrev; ///< Across directives.
};

} // namespace texmigrate

#endif
