#include "Syntax/TokenList.h"
#include "Syntax/Lexed.h"

namespace texmigrate {

void TokenList::release() {
  All = std::vector<Packed>();
  Regions = std::vector<Region>();
  FarNext = Links();
  FarPrev = Links();
}

void TokenList::restore() const {
  TokenList Again = std::move(Lexed(Source).Tokens);
  All = std::move(Again.All);
  Regions = std::move(Again.Regions);
  FarNext = std::move(Again.FarNext);
  FarPrev = std::move(Again.FarPrev);
}

TokenId TokenList::follow(const Links &Far, TokenId From) {
  return Far.lookup(From);
}

void TokenList::link(Links &Far, TokenId From, TokenId To) {
  if (To)
    Far[From] = To;
  else
    Far.erase(From);
}

} // namespace texmigrate
