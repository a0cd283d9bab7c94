// The facts of earlier parses, by all that went into them.
//
// A tree is planned again for each attempt to expand its macros, or to convert
// a texture anew. Most of its units are the same each time.

#ifndef TEXMIGRATE_PARSE_PARSECACHE_H
#define TEXMIGRATE_PARSE_PARSECACHE_H

#include "Parse/Parse.h"
#include <map>
#include <mutex>

namespace texmigrate {

class ParseCache {
public:
  /// Until then it keeps nothing, since most runs have only one attempt.
  void start() { IsStarted = true; }

  /// As parseUnit, and as safe for threads.
  UnitFacts parse(const ParseRequest &Request);

private:
  using Key = std::pair<uint64_t, uint64_t>;

  bool IsStarted = false;
  std::mutex Mutex;
  std::map<Key, UnitFacts> Known;
  /// By the time that they save for each byte. The least go first.
  std::multimap<double, Key> ByWorth;
  size_t KeptBytes = 0;
};

} // namespace texmigrate

#endif
